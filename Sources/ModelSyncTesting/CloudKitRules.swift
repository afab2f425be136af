import ModelSync
import RowStore
import StoreContract
import SwiftData
import SyncMerge

/// What CloudKit may do. The later upload wins, and there are no groups, identities or former names. A cascade is so
/// many deletions.
final class CloudKitRules: SyncRules {
    /// A cell, or with no field a record's existence.
    private struct Write: Hashable {
        let record: String
        let field: String?
        let stamp: Stamp
        let value: String
    }

    private let rule: SimulatedCloud.MergeRule
    /// All that the cloud has ever accepted. What a device has beyond that is its own change.
    private let accepted = Locked<Set<Write>>([])

    init(_ rule: SimulatedCloud.MergeRule) {
        self.rule = rule
    }

    func declarations(of modelClass: _ModelClass) -> ModelDeclarations {
        ModelDeclarations()
    }

    func honoured(_ names: FormerNames) -> FormerNames {
        FormerNames()
    }

    func didAccept(_ record: Record, named name: String) {
        accepted.withLock { $0.formUnion(Self.writes(of: record, named: name)) }
    }

    func merge(_ own: Record, with server: Record, named name: String) -> Record {
        let writes: [Write] = Self.writes(of: own.existence.isDeleted ? own.tombstone : own, named: name)
        var changed: [Write] = accepted.withLock { accepted in writes.filter { !accepted.contains($0) } }
        if rule == .wholeRecord && !changed.isEmpty { changed = writes }
        var result: Record = server
        if !server.hasValues {
            result.cells.merge(own.cells) { theirs, _ in theirs }
            result.hasValues = own.hasValues
        }
        for field in changed.map(\.field) {
            guard let field else {
                let replaced: Stamp = max(own.existence.stamp, server.existence.stamp)
                result.existence = Record.Existence(
                    stamp: Self.stamp(after: replaced), isDeleted: own.existence.isDeleted)
                continue
            }
            guard let cell = own.cells[field] else { continue }
            result.cells[field] = Cell(
                cell.value, Self.stamp(after: max(cell.stamp, server.cells[field]?.stamp ?? .zero)))
        }
        return result
    }

    private static func stamp(after replaced: Stamp) -> Stamp {
        Edit(time: 0).stamp(after: replaced)
    }

    private static func writes(of record: Record, named name: String) -> [Write] {
        record.cells.map { field, cell in
            let text: String =
                switch cell.value {
                case .null: ""
                case .link(let text), .data(let text): text
                }
            return Write(record: name, field: field, stamp: cell.stamp, value: text)
        } + [
            Write(
                record: name, field: nil, stamp: record.existence.stamp,
                value: record.existence.isDeleted ? "deleted" : "")
        ]
    }
}
