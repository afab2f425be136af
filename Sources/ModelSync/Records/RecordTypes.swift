import RowStore
import SwiftData
import SwiftDataSQLite

/// The kinds of record that a schema has.
struct RecordTypes {
    static let ownerField: String = "owner"
    static let targetField: String = "target"

    /// By entity name.
    let models: [String: _ModelClass]
    /// By `Entity.property`: the end of each many-to-many that its table is named for.
    let pairs: [String: RelationshipProperty]

    init(_ schema: Schema) {
        models = Dictionary(uniqueKeysWithValues: schema.classes.map { ($0.name, $0) })
        pairs = Dictionary(
            uniqueKeysWithValues: schema.classes.flatMap(\.relationships).filter {
                $0.edges.storage == .pairs
            }.map { ($0.path, $0) })
    }

    /// Each type's name, its table, and the columns that identify a row of it.
    var tables: [(type: String, table: String, keys: [String])] {
        let all: [(type: String, table: String, keys: [String])] =
            models.map { ($0, $1.table.quotedName, [Table.id]) }
            + pairs.map { ($0, $1.edges.table, [$1.edges.owner, $1.edges.target]) }
        return all.sorted { $0.type < $1.type }
    }

    func knows(_ type: String) -> Bool {
        models[type] != nil || pairs[type] != nil
    }

    /// Throws unless the store could read every field that the schema knows.
    func check(_ content: RecordContent) throws {
        guard !content.isDeleted else { return }
        for attribute in models[content.type]?.attributes ?? [] {
            guard let field = content.fields[attribute.name], !attribute.accepts(field) else { continue }
            throw MalformedRecord("it is malformed: its value does not fit \(attribute.path)")
        }
        for relationship in models[content.type]?.toOnes ?? []
        where content.fields[relationship.name]?.value?.isNull == false {
            throw MalformedRecord("it is malformed: its \(relationship.path) is not a link")
        }
        if pairs[content.type] != nil
            && [Self.ownerField, Self.targetField].contains(where: { content.fields[$0]?.link == nil })
        {
            throw MalformedRecord("it is malformed: it is a pair that lacks an end")
        }
    }
}

extension AttributeProperty {
    func accepts(_ field: FieldValue) -> Bool {
        field.value.map { (try? check($0)) != nil } ?? false
    }
}
