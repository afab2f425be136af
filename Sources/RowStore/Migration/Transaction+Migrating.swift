import SwiftDataSQLite

/// Why a store's layout changes.
package enum MigrationStep {
    /// A schema opens the store. Nothing is dropped.
    case unplanned
    /// A plan goes from one version to the next.
    case lightweight(from: StoreLayout)
    /// The same, and code follows that can fill what inference cannot.
    case custom(from: StoreLayout)

    var previous: StoreLayout? {
        switch self {
        case .unplanned: nil
        case .lightweight(let layout), .custom(let layout): layout
        }
    }

    var isCustom: Bool {
        if case .custom = self { true } else { false }
    }
}

extension Transaction {
    /// Gives the tables what a schema needs, and records that with the schema's version.
    ///
    /// - Parameters:
    ///   - schema: The schema, through which transactions that begin later see the store.
    ///   - version: The version to record.
    ///   - step: Why the layout changes.
    ///   - sharesDefaults: Whether a new attribute's default is evaluated once for all the rows, or once for each.
    ///   - finish: Runs before the rows are checked against the schema's rules.
    /// - Returns: The new record.
    package func migrate(
        to schema: StoreSchema, version: String, _ step: MigrationStep, sharesDefaults: Bool,
        finish: () throws -> Void
    ) throws -> RecordedLayout {
        let old: RecordedLayout = try connection.recordedLayout() ?? RecordedLayout()
        let merge = LayoutMerge(schema, into: old.layout, replacing: step.previous)
        try SubclassChange.checkTables(of: merge.wanted, in: old.layout, through: connection)
        let merged: StoreLayout = try merge.result(isCustom: step.isCustom)
        let layout: StoreLayout = merged.allowingInserts(by: merge.wanted, old.attributes)
        let relaxed: Set<String> = layout.paths { $0.isOptional }.intersection(
            old.relaxed.union(merged.paths { !$0.isOptional }))
        if let previous = step.previous { try writeStandIns(of: old, requiredBy: previous) }
        let change = LayoutChange(
            transaction: self, old: old.layout, new: layout, isCustom: step.isCustom,
            sharesDefaults: sharesDefaults
        ) { entity, name in
            let declared: StoreSchema.Attribute? = merge.declared(name, of: entity).flatMap {
                schema[entity, $0.name]
            }
            return old.relaxed.contains("\(entity).\(name)") ? declared?.defaultingToPlaceholder : declared
        }
        try EditLog(reader).follow(from: old.layout, to: layout, change: change.apply)
        if !step.isCustom, let previous = try step.previous ?? (old.knows(schema.layout) ? nil : old.layout) {
            try DataRules.checkDefaults(of: schema, after: previous, except: relaxed)
        }
        let base: String? = step.previous == nil ? old.baseVersion ?? old.version : nil
        let recorded = try RecordedLayout(
            layout, version: version, baseVersion: base == version ? nil : base,
            schemas: old.schemas(adding: schema.layout, step, to: layout),
            attributes: store.url == nil ? [:] : old.notes(adding: schema, merge.names, step, to: layout),
            relaxed: relaxed)
        try connection.setMetadata("layout", to: recorded.text)
        try connection.setMetadata("version", to: version)
        store.view = StoreView(of: recorded, through: schema)
        try finish()
        try DataRules(old: old.layout, new: layout, relaxed: relaxed, connection: connection).check(
            merge.wanted, after: step)
        return recorded
    }

    /// Before a plan leaves a version, gives the rows the values that that version has been reading in place of `nil`.
    private func writeStandIns(of recorded: RecordedLayout, requiredBy version: StoreLayout) throws {
        for entity in version.entities {
            for attribute in entity.attributes where !attribute.isOptional {
                guard let standIn = recorded.attributes["\(entity.name).\(attribute.name)"]?.standIn else {
                    continue
                }
                let column: String = attribute.name.quoted
                try connection.run(
                    "UPDATE \(entity.name.quoted) SET \(column) = ?1 WHERE \(column) IS NULL",
                    [standIn.makeValue()])
            }
        }
    }
}

extension RecordedLayout {
    fileprivate func schemas(adding schema: StoreLayout, _ step: MigrationStep, to new: StoreLayout) throws
        -> [String]
    {
        var known: [String] = []
        if step.previous == nil && !layout.entities.isEmpty {
            known = schemas.isEmpty ? [try Self.fingerprint(of: layout)] : schemas
        }
        if known.isEmpty && schema == new { return [] }
        let own: String = try Self.fingerprint(of: schema)
        return known.contains(own) ? known : known + [own]
    }

    /// Only a plan replaces a recorded default, so that sync can tell it from a value that someone chose.
    fileprivate func notes(
        adding schema: StoreSchema, _ names: StoredNames, _ step: MigrationStep, to new: StoreLayout
    )
        -> [String: AttributeNotes]
    {
        let all: Set<String> = new.paths { _ in true }
        let optionals: Set<String> = new.paths { $0.isOptional }
        var notes: [String: AttributeNotes] = attributes.filter { all.contains($0.key) }
        for entity in schema.layout.entities {
            for attribute in entity.attributes {
                let path: String = "\(entity.name).\(names[entity.name, attribute.name])"
                let earlier: AttributeNotes? = step.previous == nil ? notes[path] : nil
                let own: AttributeDefault? = schema.fallback(for: attribute, of: entity.name)
                let needsStandIn: Bool = !attribute.isOptional && optionals.contains(path)
                let standIn: AttributeDefault? =
                    needsStandIn ? own.map { AttributeDefault($0.makeValue()) } : nil
                notes[path] = AttributeNotes(
                    fallback: earlier?.fallback ?? own,
                    isPreserved: earlier?.isPreserved == true
                        || schema[entity.name, attribute.name]?.isPreserved == true,
                    standIn: earlier?.standIn ?? standIn)
            }
        }
        return notes
    }
}
