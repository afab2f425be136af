import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Names the records of new rows. A name comes from what is in the file alone, so a copy of the store gives the same.
final class Naming {
    struct Key: Hashable {
        let type: ObjectIdentifier
        let row: Int64

        init(_ type: ModelType, _ row: Int64) {
            self.type = ObjectIdentifier(type)
            self.row = row
        }
    }

    let session: Session
    let all: [RowEdits]
    /// The rows that have no record, each with its place among all.
    private(set) var newRows: [Key: Int] = [:]
    /// By place.
    private var areNew: [Bool]
    var names: [String?]
    /// The places of the rows that other devices can make too, under the same names.
    var shared: Set<Int> = []
    private let storePrefix: String

    init(_ all: [RowEdits], in session: Session) throws {
        self.session = session
        self.all = all
        names = Array(repeating: nil, count: all.count)
        areNew = Array(repeating: false, count: all.count)
        storePrefix = session.transaction.store.identity.text.prefix(8).lowercased()
        newRows.reserveCapacity(all.count)
        var hasRows: [ObjectIdentifier: Bool] = [:]
        for (place, edits) in all.enumerated() {
            let key = Key(edits.type, edits.row)
            if hasRows[key.type] == nil {
                hasRows[key.type] = try session.records.table.hasRows(ofType: edits.type.name)
            }
            if hasRows[key.type] == true,
                let record = try session.records.record(ofRow: edits.row, edits.type)
            {
                names[place] = record.name
                try session.records.trim()
                continue
            }
            newRows[key] = place
            areNew[place] = true
            guard let name = try identityName(of: edits) else { continue }
            names[place] = name
            shared.insert(place)
        }
        try DerivedNames(self).assign()
    }

    func isNew(_ place: Int) -> Bool {
        areNew[place]
    }

    func place(ofNewRow row: Int64?, in modelClass: _ModelClass) -> Int? {
        guard let row, let type = session.types.models[modelClass.name] else { return nil }
        return newRows[Key(type, row)]
    }

    func name(ofRow row: Int64?, in modelClass: _ModelClass) throws -> String? {
        try place(ofNewRow: row, in: modelClass).map { try name(at: $0) }
            ?? session.record(ofRow: row, in: modelClass)?.name
    }

    /// Names ascend, which keeps new ones together in every index.
    ///
    /// A row that is older than the log is named for its store, its number and its values. So copies of a store share a
    /// record for such a row only if they have the same in it.
    func name(at place: Int, values: RowValues? = nil) throws -> String {
        if let name = names[place] { return name }
        let edits: RowEdits = all[place]
        let number = String(edits.row &+ 36 * 36 * 36 * 36 * 36, radix: 36)
        let name: String
        if let note = edits.existence, let random = note.value.integer {
            name =
                String(note.firstTime, radix: 36) + number
                + String(UInt64(bitPattern: random) | 1 << 63, radix: 36)
        } else {
            let store: String = session.transaction.store.identity.text
            let columns: [SQLValue] =
                try values?.columns ?? session.columns(ofRow: edits.row, edits.type) ?? []
            var sum = Checksum("[")
            for column in columns + [.text(store), .text(edits.type.name), .integer(edits.row)] {
                PermanentSpelling.spell(column) { sum.add($0) }
                sum.add(",")
            }
            sum.add(#""i:0"]"#)
            name = storePrefix + number + sum.text
        }
        names[place] = name
        return name
    }

    /// An identity is not free if the model that has it was given other values since. Nor does a twin that is gone share it.
    private func identityName(of edits: RowEdits) throws -> String? {
        guard !edits.type.declared.identities.isEmpty else { return nil }
        let values = try RowValues(edits, in: session)
        let modelClass: _ModelClass = edits.type.modelClass
        // A subclass that this build lacks does not have its base's identities.
        guard
            try modelClass.classAttribute != nil
                || session.reader.className(ofRow: edits.row, in: modelClass.table)?.text == nil
        else { return nil }
        guard let name = edits.type.identityName({ values[$0] }) else { return nil }
        guard let holder = try session.records[name], holder.isShown, let row = holder.row,
            let columns = try session.columns(ofRow: row, edits.type)
        else { return name }
        return values.columns != nil && edits.type.identityName { columns[$0.column] } == name ? name : nil
    }
}
