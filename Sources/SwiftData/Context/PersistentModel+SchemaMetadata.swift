extension Schema {
    /// The name and the key path of a persisted property. As on Apple systems, `Mirror` reads them.
    public struct PropertyMetadata {
        let name: String
        let keypath: AnyKeyPath
    }
}

extension PersistentModel {
    /// The persisted properties, in the order written.
    public static var schemaMetadata: [Schema.PropertyMetadata] {
        _$class.properties.map { Schema.PropertyMetadata(name: $0.name, keypath: $0.keyPath) }
    }
}
