import SwiftDataSQLite

/// What a transaction needs to write one table, and what it has written to it.
final class TableWriter {
    /// The schema's table, or `nil` if the schema does not name the entity.
    let named: Table?
    /// The table as the store has it. The schema's columns come first.
    let stored: Table
    /// The first column that the schema does not name.
    let firstUnnamed: Int
    /// In the store's terms, as the history keeps them.
    var changes: Commit.TableChanges
    var insert: Statement?
    var updates: [[Int]: Statement] = [:]
    var lastRow: Int64?
    /// Rows that were inserted and then folded into others, so that no one else ever saw them.
    var mergedRows: Set<Int64> = []
    /// The links that were overwritten. It is `nil` unless an unnamed table of pairs must follow one of the columns.
    var formerLinks: [(row: Int64, column: Int, target: Int64)]?
    /// What a new row gets in each column from ``firstUnnamed`` on.
    private let defaults: [AttributeDefault]
    /// By column: the target that was listed last. Many rows in turn tend to point at one.
    private var lastTargets: [Int64]

    /// Takes the schema's table or the store's.
    init(_ table: Table, in store: StoreIdentity, _ view: StoreView) {
        let named: Table? = view.catalog.tables[table.name]
        let stored: Table = view.stored(table)
        self.named = named
        self.stored = stored
        firstUnnamed = named?.columns.upperBound ?? stored.columns.lowerBound
        defaults = (firstUnnamed..<stored.columns.upperBound).map {
            view.notes(on: stored.name(of: $0), of: stored.name)?.fallback ?? .null
        }
        formerLinks = view.halfNamedInverses.contains { $0.namesToOne && $0.table === stored } ? [] : nil
        changes = Commit.TableChanges(store: store, table: stored)
        lastTargets = Array(repeating: 0, count: stored.columns.upperBound)
    }

    var unnamedColumns: Range<Int> { firstUnnamed..<stored.columns.upperBound }

    var storedChanges: Commit.TableChanges {
        var changes: Commit.TableChanges = changes
        if !mergedRows.isEmpty { changes.inserted.removeAll(where: mergedRows.contains) }
        return changes
    }

    /// The changes to what the schema names, in its terms.
    var namedChanges: Commit.TableChanges? {
        guard let named else { return nil }
        let all: Commit.TableChanges = storedChanges
        guard named !== stored else { return all }
        let updates: [Commit.Update] = all.updated.map {
            Commit.Update(row: $0.row, columns: $0.columns.filter(named.columns.contains))
        }
        return Commit.TableChanges(
            store: all.store, table: named, inserted: all.inserted,
            updated: updates.filter { !$0.columns.isEmpty },
            deleted: all.deleted, linkTargets: all.linkTargets.filter { named.columns.contains($0.column) })
    }

    func defaultValue(ofUnnamed column: Int) -> SQLValue {
        defaults[column - firstUnnamed].makeValue()
    }

    func noteTarget(_ row: Int64?, of column: Int) {
        guard let row, lastTargets[column] != row else { return }
        lastTargets[column] = row
        changes.linkTargets.append(Commit.LinkTarget(column: column, row: row))
    }
}
