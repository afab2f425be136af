import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// All that the log says of one row.
struct RowEdits {
    let type: ModelType
    let row: Int64
    /// `nil` if the row was neither inserted nor deleted, or is older than the log.
    var existence: EditLog.Note?
    var cascade: EditLog.Note?
    /// By column.
    var properties: [Int: EditLog.Note] = [:]
    var pairs: [(end: RelationshipProperty, note: EditLog.Note)] = []

    init(_ type: ModelType, row: Int64) {
        self.type = type
        self.row = row
    }

    /// Takes all the rows that the log has.
    static func take(in session: Session) throws -> [RowEdits] {
        var all: [RowEdits] = []
        let view: StoreView = session.reader.view
        try session.log.take { note in
            if all.last.map({ $0.row != note.row || $0.type.name != note.entity }) ?? true {
                guard let type = session.types.models[note.entity] else { return }
                all.append(RowEdits(type, row: note.row))
            }
            all[all.count - 1].add(note, view)
        }
        return all
    }

    private mutating func add(_ note: EditLog.Note, _ view: StoreView) {
        func isNoted(_ property: ModelProperty) -> Bool {
            view.storedName(of: property.name, in: type.name) == note.property
        }
        if note.property == EditLog.Note.existence {
            existence = note
        } else if note.property == EditLog.Note.cascade {
            cascade = note
        } else if note.other == 0 {
            if let property = type.properties.first(where: isNoted) { properties[property.column] = note }
        } else if let end = type.modelClass.relationships.first(where: isNoted), end.edges.isPairTable {
            pairs.append((end, note))
        }
    }
}

/// The last values of a row, from its table, or from the log where the table has lost them.
struct RowValues {
    let edits: RowEdits
    /// `nil` if the row is gone.
    let columns: [SQLValue]?

    init(_ edits: RowEdits, in session: Session) throws {
        self.edits = edits
        columns = try session.columns(ofRow: edits.row, edits.type)
    }

    /// `nil` if the schema lacks the row's class, or that is not known any more.
    var concreteClass: ConcreteClass? {
        let modelClass: _ModelClass = edits.type.modelClass
        guard let attribute = modelClass.classAttribute else { return modelClass.root }
        return has(attribute) ? modelClass.concreteClass(storedAs: self[attribute].text) : nil
    }

    subscript(property: ModelProperty) -> SQLValue {
        let noted: SQLValue? = edits.properties.isEmpty ? nil : edits.properties[property.column]?.value
        guard let column = columns?[property.column] else { return noted ?? .null }
        return column.isNull && property is RelationshipProperty ? noted ?? .null : column
    }

    func has(_ property: ModelProperty) -> Bool {
        columns != nil || edits.properties[property.column] != nil
    }
}

extension EditLog.Note {
    /// `nil` if the note only keeps a value.
    func edit(_ stage: Stage) -> Edit? {
        count > 0
            ? Edit(time: time, count: count, version: stage.version) : isMigration ? stage.weakEdit : nil
    }
}
