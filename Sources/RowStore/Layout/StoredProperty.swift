/// An attribute or a relationship of a layout.
protocol StoredProperty {
    var name: String { get set }
    /// The name before the last rename, or the empty string.
    var originalName: String { get set }
    var hashModifier: String? { get set }
    var isOptional: Bool { get }
}

extension StoreLayout.Attribute: StoredProperty {}

extension StoreLayout.Relationship: StoredProperty {}

extension StoreLayout.Entity {
    var properties: [any StoredProperty] { attributes as [any StoredProperty] + relationships }
}

extension StoreLayout {
    /// The properties that pass a test, as `Entity.property`.
    func paths(where isIncluded: (any StoredProperty) -> Bool) -> Set<String> {
        Set(
            entities.flatMap { entity in
                entity.properties.filter(isIncluded).map { "\(entity.name).\($0.name)" }
            })
    }
}

extension Array where Element: StoredProperty {
    /// For each of these properties' names, the old property whose data it takes.
    func sources(among old: [Element]) -> [String: Element] {
        var sources: [String: Element] = [:]
        var free: [Element] = old
        // An original name stays in the model after its rename is done, and must not be applied twice.
        let renamed: [Element] = filter { new in
            !old.contains { $0.name == new.name && $0.originalName == new.originalName }
        }
        for (name, source) in renamed.map({ ($0.name, $0.originalName) }) + map({ ($0.name, $0.name) })
        where sources[name] == nil {
            sources[name] = free.firstIndex { $0.name == source }.map { free.remove(at: $0) }
        }
        return sources
    }
}
