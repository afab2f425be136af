import RowStore
import SwiftData
import SwiftDataSQLite

/// Switches sync on in a store, and catches up with the migrations that it has had since.
///
/// Builds with different schemas can sync one store. Each engine takes it over from the last, and leaves alone what
/// its schema does not name: those triggers, notes, records and ``Baselines`` wait for an engine that names them.
struct Installation {
    let session: Session

    private var records: RecordTable { session.records }

    /// Whether the layout has changed, or an engine with another schema has taken over.
    static func isOutdated(_ reader: RowReader) throws -> Bool {
        try RecordTable(reader).state("layout") != reader.view.signature
    }

    func run() throws {
        try SyncTables.prepare(in: session.rows.transaction)
        let view: StoreView = session.view
        let types: [String] = session.types.tables.map(\.type)
        let watched: [String] = try types.filter(session.notes.isWatching)
        let oldNames = FormerNames(text: try records.state("former") ?? "")
        let formerNames: FormerNames = session.types.formerNames.merging(
            oldNames.limited(to: storedPaths(of: view)))
        let hasNewNames: Bool = formerNames != oldNames
        guard
            try Self.isOutdated(session.rows.transaction.reader) || watched.count < types.count || hasNewNames
        else { return }
        if let renamed = session.types.pairs.values.first(where: { view.stored($0.edges) != $0.edges }) {
            throw SyncError(
                .unsupportedContainer,
                "A later version of the app has renamed \(renamed.path) in this store. Sync the store with that version."
            )
        }
        // A table that lost its triggers was dropped. Its rows' records must not be taken for deleted.
        try session.backlog.parkTypes(except: watched + view.unnamedTypes.filter(session.notes.isWatching))
        let baselines = try Baselines(records.connection)
        let known = Set(try records.state("properties")?.split(separator: "\n").map(String.init) ?? [])
        for type in session.types.models.values {
            let affected: [ModelProperty] = type.modelClass.syncedProperties.filter {
                !known.contains($0.path) || (hasNewNames && type.fields($0).count > 1)
            }
            if !affected.isEmpty {
                try adoptFields(of: affected, in: type, baselines) { known.contains("\(type.name).\($0)") }
            }
        }
        try baselines.removeAll(except: view.unnamedProperties)
        try baselines.keep(view.unnamedProperties.filter(known.contains), from: records)
        let wereUnnamed: [Substring] = try records.state("unnamed")?.split(separator: "\n") ?? []
        for type in types where wereUnnamed.contains(type[...]) { try resume(type) }
        // Reading finds the large values that the first release could not download, and saving has them wanted.
        var lacking: [LocalRecord] = []
        try records.forEachWithLargeValues { if !$0.substitutes.isEmpty { lacking.append($0) } }
        try lacking.forEach(records.save)
        try session.notes.watch(session.types)
        let paths: [String] = session.types.models.values.flatMap {
            $0.modelClass.syncedProperties.map(\.path)
        }
        try records.setState("properties", to: paths.sorted().joined(separator: "\n"))
        try records.setState("former", to: formerNames.text)
        try records.setState("unnamed", to: view.unnamedTypes.joined(separator: "\n"))
        try records.setState("layout", to: view.signature)
    }

    /// The store's properties that the schema does not name, or names in an earlier way.
    private func storedPaths(of view: StoreView) -> [String] {
        view.unnamedProperties
            + session.types.models.values.flatMap { type in
                type.modelClass.syncedProperties.map {
                    "\(type.name).\(view.storedName(of: $0.name, in: type.name))"
                }
            }
    }

    /// Does for a type's records what the last engine, which did not name it, left undone.
    private func resume(_ type: String) throws {
        for name in try records.names(ofType: type) {
            guard let record = try records.record(named: name) else { continue }
            if !record.content.causes.isEmpty { session.revival.check(name) }
            if record.content.isDeleted {
                if record.row != nil { try records.noteLeaving(name) }
            } else if record.content.isPair {
                for end in [RecordTypes.ownerField, RecordTypes.targetField] {
                    try session.links.claim(
                        LinkField(record: name, type: type, field: end), record.content.fields[end]?.link)
                }
            }
        }
    }

    /// Readies new and renamed properties for the values that other versions of the app have sent for them.
    ///
    /// What the migration put in a row becomes a substitute. So a value that the user has set since counts as an
    /// edit, and any other gives way to the record's. A property that was only unnamed for a while has its baseline.
    private func adoptFields(
        of properties: [ModelProperty], in type: ModelType, _ baselines: Baselines, wasKnown: (String) -> Bool
    )
        throws
    {
        func earlierName(_ property: ModelProperty) -> String? {
            // To a build from before a rename, the name that the last engine used is a later one.
            let stored: String = session.view.storedName(of: property.name, in: type.name)
            return (type.fields(property) + (stored == property.name ? [] : [stored])).first(where: wasKnown)
        }
        for case let toOne as RelationshipProperty in properties {
            if let name = earlierName(toOne) {
                try session.links.claims.rename(name, to: toOne.name, in: type.name)
            }
        }
        for name in try records.names(ofType: type.name) {
            guard var record = try records.record(named: name), !record.content.isDeletedForGood else {
                continue
            }
            let (shown, unsent): ([String: FieldValue], [String: Change]) = (
                record.shown, record.unsent ?? [:]
            )
            type.unifyNames(in: &record.content) { unsent[$0] != nil }
            let values: RowValues? = try record.row.flatMap { try session.rows.read(type.modelClass, $0) }
            for property in properties {
                let key: String = type.field(property)
                if let change = type.fields(property).lazy.compactMap({ unsent[$0] }).first {
                    for field in type.fields(property) { record.note(field, change) }
                }
                guard let values, let row = record.row else { continue }
                let baseline: FieldValue? = try baselines.value(
                    ofRow: row, type: type.name, fields: type.fields(property))
                if let attribute = property as? AttributeProperty {
                    guard let field = record.content.fields[key] else { continue }
                    let migrated: FieldValue =
                        try earlierName(attribute).flatMap { shown[$0] } ?? baseline
                        ?? filler(of: attribute, in: values, type)
                    record.substitutes[key] = migrated == field ? nil : migrated
                } else if let toOne = property as? RelationshipProperty {
                    let link: LinkField = LinkField(record: name, type: type.name, field: property.name)
                    if try earlierName(toOne) == nil && (baseline == nil || !appliedRowExists(link, toOne)) {
                        try session.links.claims.set(link, target: nil, applied: nil)
                    }
                    try session.links.claim(link, record.content.fields[key]?.link)
                }
            }
            try records.save(record)
        }
    }

    /// If the row that a link had is gone, the link was cleared along with it, which is no edit.
    private func appliedRowExists(_ link: LinkField, _ toOne: RelationshipProperty) throws -> Bool {
        try session.links.claims.claim(of: link).applied.flatMap {
            try session.rows.read(toOne.destination, $0)
        } != nil
    }

    /// What a migration, or a build that lacks the attribute, gave it. A default such as `UUID()` cannot be told
    /// from the user's value.
    private func filler(of attribute: AttributeProperty, in values: RowValues, _ type: ModelType) throws
        -> FieldValue
    {
        let value: FieldValue = try attribute.defaultField
        let recorded: SQLValue = session.view.recordedDefault(of: attribute.name, in: type.name)
        return try value == attribute.defaultField && (recorded.isNull || values[attribute] != recorded)
            ? value : session.files.field(for: values[attribute], of: attribute)
    }
}
