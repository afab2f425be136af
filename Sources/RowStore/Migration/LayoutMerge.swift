/// Works out the layout that a store needs for a schema: the schema's own, and all else that the store has.
///
/// Say that the store has `Note(title, color)` and `Tag`, and the schema only `Note(title, rank)`. The result is
/// `Note(title, color, rank)` and `Tag`. Only a step of a migration plan takes anything away: what the version
/// before it names, and the version after it does not.
struct LayoutMerge {
    let names: StoredNames
    /// The schema's layout, under the store's names.
    let wanted: StoreLayout
    private let schema: StoreSchema
    private let stored: StoreLayout
    /// The version that a plan is leaving, under the store's names, or `nil` if there is no plan.
    private let previous: StoreLayout?

    init(_ schema: StoreSchema, into stored: StoreLayout, replacing previous: StoreLayout? = nil) {
        self.schema = schema
        self.stored = stored
        self.previous = previous.map { StoredNames(of: $0, in: stored).applied(to: $0) }
        names = StoredNames(of: schema.layout, in: stored, after: previous)
        wanted = names.applied(to: schema.layout)
    }

    /// With `isCustom`, code follows that can bring along what the layouts do not connect.
    func result(isCustom: Bool = false) throws -> StoreLayout {
        guard wanted != stored else { return stored }
        let unnamed: [StoreLayout.Entity] = stored.entities.filter {
            wanted[$0.name] == nil && survives($0.name)
        }
        .map {
            StoreLayout.Entity(name: $0.name, attributes: [], relationships: [], uniques: [], indexes: [])
        }
        return StoreLayout(
            entities: try (wanted.entities + unnamed).map { try merged($0, isCustom: isCustom) })
    }

    /// The schema's own name for one of ``wanted``'s attributes.
    func declared(_ attribute: String, of entity: String) -> StoreLayout.Attribute? {
        schema.layout[entity]?.attributes.first { names[entity, $0.name] == attribute }
    }

    private func survives(_ entity: String) -> Bool {
        wanted[entity] != nil || previous?[entity] == nil
    }

    private func isReplaced(_ property: String, of entity: String) -> Bool {
        guard let older = previous?[entity]?.properties.map(\.name), older.contains(property) else {
            return false
        }
        // A rename finds its new name taken if a schema that skipped a version has added that. Both then stay.
        let own: [any StoredProperty] = schema.layout[entity]?.properties ?? []
        return own.contains { $0.name == property }
            || !own.contains { $0.originalName == property && !older.contains($0.name) }
    }

    private func merged(_ entity: StoreLayout.Entity, isCustom: Bool) throws -> StoreLayout.Entity {
        guard let old = stored[entity.name] else { return entity }
        let attributeSources: [String: StoreLayout.Attribute] = entity.attributes.sources(
            among: old.attributes)
        let linkSources: [String: StoreLayout.Relationship] = entity.relationships.sources(
            among: old.relationships)
        if !isCustom {
            let claimed: [String] = attributeSources.values.map(\.name) + linkSources.values.map(\.name)
            try SubclassChange(old: old, new: entity).checkOriginalNames()
            try SubclassChange(old: old, new: entity).checkMoves(
                leaving: old.properties.map(\.name).filter { !claimed.contains($0) })
        }
        let subclasses: [String: String] = (old.subclasses ?? [:])
            .filter { previous?[old.name]?.subclasses?[$0.key] == nil }
            .merging(entity.subclasses ?? [:]) { $1 }
        let keptAttributes: [StoreLayout.Attribute] = old.attributes.filter {
            !attributeSources.values.contains($0)
                && ($0.name == Table.className ? !subclasses.isEmpty : !isReplaced($0.name, of: old.name))
        }
        let keptLinks: [StoreLayout.Relationship] = old.relationships
            .filter { !linkSources.values.contains($0) }.compactMap { kept($0, of: old.name) }
        let keptNames: [String] = keptAttributes.map(\.name) + keptLinks.map(\.name)
        // SQLite does not tell names apart by case.
        for name in keptNames
        where entity.properties.contains(where: { $0.name.lowercased() == name.lowercased() }) {
            throw LayoutError(
                "The migration would replace the stored \(old.name).\(name) with another property of that name. "
                    + "Choose another name, keep the data with originalName, or drop it in a migration plan.")
        }
        var newNames: [String: String] = Dictionary(keptNames.map { ($0, $0) }) { $1 }
        for (name, source) in attributeSources { newNames[source.name] = name }
        for (name, source) in linkSources where source.isToMany == false {
            if entity.relationships.contains(where: { $0.name == name && !$0.isToMany }) {
                newNames[source.name] = name
            }
        }
        func columnLists(_ lists: KeyPath<StoreLayout.Entity, [[String]]>) -> [[String]] {
            let replaced: [[String]] = previous?[old.name]?[keyPath: lists] ?? []
            let others: [[String]] = old[keyPath: lists]
                .filter { !replaced.contains($0) && $0.allSatisfy { newNames[$0] != nil } }
                .map { $0.compactMap { newNames[$0] } }
            return entity[keyPath: lists] + others.filter { !entity[keyPath: lists].contains($0) }
        }
        return StoreLayout.Entity(
            name: entity.name,
            attributes: entity.attributes.map { merged($0, of: old.name, with: attributeSources[$0.name]) }
                + keptAttributes,
            relationships: entity.relationships.map { merged($0, of: old.name, with: linkSources[$0.name]) }
                + keptLinks,
            uniques: columnLists(\.uniques), indexes: columnLists(\.indexes), subclasses: subclasses)
    }

    /// With no plan, a stored `nil` stays, and a build that requires a value reads its default in its place. But
    /// one default cannot stand for many where each row needs its own, as with `UUID()`: those rows are filled.
    private func merged(
        _ attribute: StoreLayout.Attribute, of entity: String, with source: StoreLayout.Attribute?
    )
        -> StoreLayout.Attribute
    {
        guard previous == nil, let source else { return attribute }
        var result: StoreLayout.Attribute = attribute.keepingHints(of: source)
        if attribute.isRequired(unlike: source) {
            let fallback: AttributeDefault? = declared(attribute.name, of: entity).flatMap {
                schema.fallback(for: $0, of: entity)
            }
            result.isOptional = fallback?.isDistinct != true
        }
        return result
    }

    private func merged(
        _ relationship: StoreLayout.Relationship, of entity: String, with source: StoreLayout.Relationship?
    ) -> StoreLayout.Relationship {
        guard let source else { return relationship }
        var result: StoreLayout.Relationship =
            previous == nil ? relationship.keepingHints(of: source) : relationship
        if previous == nil && source.isOptional && !relationship.isToMany { result.isOptional = true }
        if result.inverse == nil, let far = stored.inverse(of: source),
            successor(of: far, in: source.destination) == nil, let keptFar = kept(far, of: source.destination)
        {
            // This schema lets owners share a target, which the column of a to-one inverse could not hold.
            let needsPairs: Bool = relationship.isToMany && !far.isToMany
            if !needsPairs && (keptFar.inverse == relationship.name || far.inverse == nil) {
                result.inverse = far.name
            }
        }
        if keepsPairs(source, of: entity, as: relationship) { result.inverse = nil }
        return result
    }

    /// Whether a to-many with a to-one inverse keeps the table of pairs that it got for a build without that inverse.
    private func keepsPairs(
        _ source: StoreLayout.Relationship, of entity: String, as relationship: StoreLayout.Relationship
    ) -> Bool {
        guard source.isToMany, source.inverse == nil, relationship.isToMany,
            let toOne = wanted.inverse(of: relationship), !toOne.isToMany
        else { return false }
        return stored[source.destination]?.relationships.contains {
            $0.inverse == source.name && $0.destination == entity
                && successor(of: $0, in: source.destination) == toOne
        } ?? false
    }

    /// What becomes of a stored relationship that the schema does not name.
    ///
    /// If the schema names its inverse, all its links are there too. It then stays unless the schema gives that
    /// another inverse or another form, and in that case a build that names it makes it again from the inverse.
    private func kept(_ relationship: StoreLayout.Relationship, of entity: String) -> StoreLayout
        .Relationship?
    {
        guard !isReplaced(relationship.name, of: entity), survives(relationship.destination) else {
            return nil
        }
        guard let far = stored.inverse(of: relationship) else { return relationship }
        var result: StoreLayout.Relationship = relationship
        if let successor = successor(of: far, in: relationship.destination), successor.destination == entity {
            guard successor.inverse == nil, successor.isToMany == far.isToMany else {
                return nil
            }
            result.inverse = successor.name
        } else if isReplaced(far.name, of: relationship.destination) {
            result.inverse = nil
        }
        return result
    }

    /// The relationship of the schema that takes a stored one's links.
    private func successor(of relationship: StoreLayout.Relationship, in entity: String) -> StoreLayout
        .Relationship?
    {
        let own: [StoreLayout.Relationship] = wanted[entity]?.relationships ?? []
        let sources: [String: StoreLayout.Relationship] = own.sources(
            among: stored[entity]?.relationships ?? [])
        return own.first { sources[$0.name] == relationship }
    }
}

extension StoredProperty {
    /// A build that lacks these hints may be older than the one that gave them, which still needs them.
    fileprivate func keepingHints(of source: Self) -> Self {
        var result: Self = self
        if originalName.isEmpty { result.originalName = source.originalName }
        if hashModifier == nil { result.hashModifier = source.hashModifier }
        return result
    }
}
