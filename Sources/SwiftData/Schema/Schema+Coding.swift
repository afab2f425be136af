import Foundation

extension Schema: Codable {
    private enum CodingKeys: CodingKey {
        case encodingVersion, version, entities
    }

    /// Decodes the description of a schema. It has no key paths or default values, and cannot open a container.
    public convenience init(from decoder: any Decoder) throws {
        let container: KeyedDecodingContainer<CodingKeys> = try decoder.container(keyedBy: CodingKeys.self)
        guard
            try container.decode(Version.self, forKey: .encodingVersion).major
                == Self.schemaEncodingVersion.major
        else {
            throw DecodingError.dataCorruptedError(
                forKey: .encodingVersion, in: container,
                debugDescription: "Another release encoded this schema.")
        }
        self.init(
            entities: try container.decode([Entity].self, forKey: .entities), classes: [],
            version: try container.decode(Version.self, forKey: .version))
    }

    /// Encodes the version and the entities. The form is this module's own, which Apple's cannot read.
    public func encode(to encoder: any Encoder) throws {
        var container: KeyedEncodingContainer<CodingKeys> = encoder.container(keyedBy: CodingKeys.self)
        try container.encode(encodingVersion, forKey: .encodingVersion)
        try container.encode(version, forKey: .version)
        try container.encode(entities, forKey: .entities)
    }

    /// Writes the schema to a file, as JSON. Equal schemas give equal files.
    public func save(to toURL: URL) throws {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
        try encoder.encode(self).write(to: toURL, options: .atomic)
    }

    /// Reads the description of a schema from a file that ``save(to:)`` wrote.
    public static func load(from fromURL: URL) throws -> Schema {
        try JSONDecoder().decode(Schema.self, from: Data(contentsOf: fromURL))
    }
}
