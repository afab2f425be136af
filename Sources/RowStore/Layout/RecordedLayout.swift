import Foundation
import SwiftDataSQLite

/// What a store records of its tables, and of the schemas that use them.
package struct RecordedLayout: Sendable {
    /// What builds need to know of an attribute that they do not name, or declare in another way.
    struct AttributeNotes: Codable, Equatable {
        let fallback: AttributeDefault?
        let isPreserved: Bool
        /// What builds that require an optional attribute read in place of `nil`. It is recorded so that a default
        /// such as `Date()`, or one that a later build changes, gives those rows one lasting value.
        let standIn: AttributeDefault?
    }

    /// The JSON, which is part of the store's format. Earlier releases wrote only the entities, and read only those.
    private struct Contents: Codable {
        let entities: [StoreLayout.Entity]
        let schemas: [String]?
        let attributes: [String: AttributeNotes]?
        let relaxed: [String]?
        let baseVersion: String?
    }

    /// All that the tables hold, which can be more than any one schema names.
    package let layout: StoreLayout
    package let version: String?
    /// The version at which the store was made, or a plan left it, if a schema has raised that since with no plan.
    package let baseVersion: String?
    let text: String
    /// The fingerprints of the schemas that have opened the store since a plan last migrated it, in the order
    /// in which they came. It is empty if the layout itself is the only one.
    let schemas: [String]
    /// By `Entity.attribute`.
    let attributes: [String: AttributeNotes]
    /// The properties, as `Entity.property`, that are optional only so that a build that lacks them can insert rows.
    let relaxed: Set<String>

    /// A record with no notes. With the defaults, it is that of a new store.
    init(_ layout: StoreLayout = StoreLayout(entities: []), text: String = "", version: String? = nil) {
        self.layout = layout
        self.text = text
        self.version = version
        baseVersion = nil
        schemas = []
        attributes = [:]
        relaxed = []
    }

    init(text: String, version: String?) throws {
        guard let contents = try? JSONDecoder().decode(Contents.self, from: Data(text.utf8)) else {
            throw LayoutError("The store's record of its schema is damaged.")
        }
        self.text = text
        self.version = version
        layout = StoreLayout(entities: contents.entities)
        baseVersion = contents.baseVersion
        schemas = contents.schemas ?? []
        attributes = contents.attributes ?? [:]
        relaxed = Set(contents.relaxed ?? [])
    }

    init(
        _ layout: StoreLayout, version: String, baseVersion: String?, schemas: [String],
        attributes: [String: AttributeNotes],
        relaxed: Set<String>
    ) throws {
        self.layout = layout
        self.version = version
        self.baseVersion = baseVersion
        self.schemas = schemas
        self.attributes = attributes
        self.relaxed = relaxed
        let contents = Contents(
            entities: layout.entities, schemas: schemas, attributes: attributes, relaxed: relaxed.sorted(),
            baseVersion: baseVersion)
        text = String(decoding: try Self.json(of: contents), as: UTF8.self)
    }

    /// Whether a schema is the store's own, or has opened it before.
    package func knows(_ schema: StoreLayout) throws -> Bool {
        try schema.withoutHints == layout.withoutHints || schemas.contains(Self.fingerprint(of: schema))
    }

    /// Which of some schemas was the first to open the store since a plan last migrated it, if others have too.
    package func firstToOpen(among candidates: [StoreLayout]) throws -> Int? {
        guard !schemas.isEmpty else { return nil }
        let fingerprints: [String] = try candidates.map(Self.fingerprint)
        return schemas.lazy.compactMap(fingerprints.firstIndex).first
    }

    /// FNV-1a of a layout's JSON, less its hints.
    static func fingerprint(of schema: StoreLayout) throws -> String {
        String(FNV.hash(try json(of: schema.withoutHints)), radix: 36)
    }

    private static func json(of value: some Encodable) throws -> Data {
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        return try encoder.encode(value)
    }
}

extension Connection {
    /// Returns `nil` for a store that has no tables yet.
    func recordedLayout() throws -> RecordedLayout? {
        try snapshot {
            try metadata("layout").map { try RecordedLayout(text: $0, version: metadata("version")) }
        }
    }
}
