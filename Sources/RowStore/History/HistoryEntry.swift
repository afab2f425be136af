import Foundation
import SwiftDataSQLite

/// Where a transaction stands in the history of its store.
package struct HistoryMark: Sendable {
    package let store: StoreIdentity
    /// Counts the store's transactions from 1.
    package let id: Int64
    /// Microseconds since 2001. It is greater than that of every earlier transaction of the store.
    package let time: Int64
}

/// The values that a deleted row leaves in the history.
package struct Tombstone: Sendable {
    package let table: Table
    package let row: Int64
    package let values: [(column: Int, value: SQLValue)]
}

/// The tables of a schema. History names them as the store does, so that it outlasts a migration.
struct Catalog: Sendable {
    let tables: [String: Table]
    /// By the name of the store's table, as seen from the end that that is named for.
    let pairs: [String: Edges]
    private let storedTables: [Table: Table]

    init(tables: [Table], storedTables: [Table: Table], pairs: [(own: Edges, stored: Edges)]) {
        self.tables = Dictionary(uniqueKeysWithValues: tables.map { ($0.name, $0) })
        self.pairs = Dictionary(pairs.map { ($1.table, $1.storage == .pairs ? $0 : $0.reversed) }) { $1 }
        self.storedTables = storedTables
    }

    /// The column of a schema's table that the store has under a name, or had before a later build renamed it.
    func column(named name: String, in table: Table) -> Int? {
        (storedTables[table]?.column(named: name) ?? table.column(named: name))
            .flatMap { table.columns.contains($0) ? $0 : nil }
    }
}

/// One transaction of a store's history.
///
/// Its bytes are the author, the program and the process, and then sections. Each section is a kind, a table's name,
/// the names of some columns, and some rows. Pairs add their targets, and a tombstone its values.
package struct HistoryEntry: Sendable {
    /// The program and the process.
    private static let signature: [UInt8] = {
        var writer = HistoryWriter()
        writer.write(ProcessInfo.processInfo.processName)
        writer.write(String(ProcessInfo.processInfo.processIdentifier))
        return writer.bytes
    }()

    package let mark: HistoryMark
    package let author: String?
    package let program: String
    package let process: String
    /// What it changed in the tables and columns that the schema names.
    package let commit: Commit
    package private(set) var tombstones: [Tombstone] = []

    static func bytes(
        of tables: [Commit.TableChanges], _ pairs: [Commit.Pair], _ tombstones: [Tombstone], author: String?
    ) -> [UInt8] {
        var writer = HistoryWriter()
        func write(
            _ kind: HistorySection.Kind, _ table: Table, _ columns: [Int], _ rows: some Collection<Int64>
        ) {
            guard !rows.isEmpty else { return }
            writer.write(kind.rawValue)
            writer.write(table.name)
            writer.write(columns.count)
            for column in columns { writer.write(table.name(of: column)) }
            writer.write(rows: rows)
        }
        writer.write(SQLValue(author))
        writer.write(written: signature)
        for index in tables.indices {
            let table: Table = tables[index].table
            write(.inserted, table, [], tables[index].inserted)
            forEachGroup(in: tables[index].updated, by: \.columns) {
                write(.updated, table, $0, $1.lazy.map(\.row))
            }
            write(.deleted, table, [], tables[index].deleted)
            forEachGroup(in: tables[index].linkTargets, by: \.column) {
                write(.linkTargets, table, [$0], $1.lazy.map(\.row))
            }
        }
        forEachGroup(in: pairs, by: \.edges.table) { name, group in
            writer.write(HistorySection.Kind.pairs.rawValue)
            writer.write(name)
            writer.write(0)
            writer.write(rows: group.map { $0.edges.storage == .pairs ? $0.owner : $0.target })
            writer.write(rows: group.map { $0.edges.storage == .pairs ? $0.target : $0.owner })
        }
        for tombstone in tombstones {
            write(.tombstone, tombstone.table, tombstone.values.map(\.column), CollectionOfOne(tombstone.row))
            for (_, value) in tombstone.values { writer.write(value) }
        }
        return writer.bytes
    }

    init(_ bytes: [UInt8], at mark: HistoryMark, _ catalog: Catalog) throws {
        var reader = HistoryReader(bytes)
        var tables: [Commit.TableChanges] = []
        var pairs: [Commit.Pair] = []
        self.mark = mark
        author = try reader.value().text
        program = try reader.text()
        process = try reader.text()
        while !reader.isAtEnd {
            let section = try HistorySection(from: &reader)
            let rows: [Int64] = section.rows
            if section.kind == .pairs, let edges = catalog.pairs[section.table] {
                pairs += zip(rows, section.targets).map { Commit.Pair(edges: edges, owner: $0, target: $1) }
            }
            guard let table = catalog.tables[section.table] else { continue }
            let columns: [Int?] = section.columns.map { catalog.column(named: $0, in: table) }
            let index: Int = tables.firstIndex { $0.table === table } ?? tables.count
            if index == tables.count { tables.append(Commit.TableChanges(store: mark.store, table: table)) }
            let known: [Int] = columns.compactMap { $0 }
            switch section.kind {
            case .inserted: tables[index].inserted += rows
            case .updated: tables[index].updated += rows.map { Commit.Update(row: $0, columns: known) }
            case .deleted: tables[index].deleted += rows
            case .linkTargets:
                for column in known where table.isLink(column) {
                    tables[index].linkTargets += rows.map { Commit.LinkTarget(column: column, row: $0) }
                }
            case .tombstone:
                let kept: [(Int, SQLValue)] = zip(columns, section.values).compactMap { column, value in
                    column.map { ($0, value) }
                }
                tombstones += rows.map { Tombstone(table: table, row: $0, values: kept) }
            case .pairs: break
            }
        }
        commit = Commit(sequence: 0, author: nil, tables: tables, pairs: pairs, marks: [mark])
    }

    /// Groups rows by a key, in the order in which the keys first come. Most rows have the key of the one before.
    @inline(__always)
    private static func forEachGroup<Element, Key: Hashable>(
        in elements: [Element], by key: (Element) -> Key,
        _ body: (Key, [Element]) -> Void
    ) {
        guard let first = elements.first.map(key) else { return }
        if elements.dropFirst().allSatisfy({ key($0) == first }) { return body(first, elements) }
        var groups: [(key: Key, rows: [Element])] = [(first, [])]
        var offsets: [Key: Int] = [first: 0]
        var offset: Int = 0
        for element in elements {
            if key(element) != groups[offset].key {
                offset = offsets[key(element)] ?? groups.count
                if offset == groups.count {
                    offsets[key(element)] = offset
                    groups.append((key(element), []))
                }
            }
            groups[offset].rows.append(element)
        }
        for group in groups { body(group.key, group.rows) }
    }
}
