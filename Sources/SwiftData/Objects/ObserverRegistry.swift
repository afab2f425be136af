import RowStore
import StoreContract

/// The part of a context that other threads touch: its inbox, and who observes which of its rows.
///
/// A commit's thread never touches the models. It tells their observers, and the context marks the models
/// stale when it next reads one.
final class ObserverRegistry: CommitSubscriber {
    private struct RowKey: Hashable {
        let ordinal: Int
        let row: Int64
    }

    /// The observers of a watch, which hear of a change to any row of a class.
    private struct ClassObservers {
        let ordinal: Int
        let mask: PropertyMask
        let observers: ModelObservers
    }

    let inbox = CommitInbox()
    private let database: Database
    private let byRow = Locked<[RowKey: ModelObservers]>([:])
    /// Only the context's thread uses it.
    nonisolated(unsafe) private var isWatching: Bool = false
    private let byClass = Locked<[ClassObservers]>([])

    init(_ database: Database) {
        self.database = database
    }

    func add(_ record: _ModelRecord) {
        guard let observers = record.observers, record.mergedInto == nil else { return }
        let key = RowKey(ordinal: record.modelClass.ordinal, row: record.key)
        byRow.withLock { $0[key] = observers }
        watchOtherProcesses()
    }

    func remove(_ observers: ModelObservers, of modelClass: _ModelClass, row: Int64) {
        let key = RowKey(ordinal: modelClass.ordinal, row: row)
        byRow.withLock { if $0[key] === observers { $0[key] = nil } }
    }

    func add(_ observers: ModelObservers, of modelClass: _ModelClass, _ mask: PropertyMask) {
        byClass.withLock {
            $0.append(ClassObservers(ordinal: modelClass.ordinal, mask: mask, observers: observers))
        }
        watchOtherProcesses()
    }

    func remove(_ observers: ModelObservers) {
        byClass.withLock { $0.removeAll { $0.observers === observers } }
    }

    func didPublish(_ commit: Commit) {
        guard !database.imitation.contains(.refreshOnlyByFetch) else { return }
        var waiting: [ClassObservers] = byClass.withLock { $0 }
        var notices: [ChangeNotice] = []
        byRow.withLock { byRow in
            guard !byRow.isEmpty || !waiting.isEmpty else { return }
            database.forEachChange(in: commit) { modelClass, row, mask in
                if let observers = byRow[RowKey(ordinal: modelClass.ordinal, row: row)] {
                    notices.append(ChangeNotice(observers, mask.intersection(modelClass.observedMask)))
                }
                while let offset = waiting.firstIndex(where: {
                    $0.ordinal == modelClass.ordinal && !$0.mask.isDisjoint(with: mask)
                }) {
                    notices.append(ChangeNotice(waiting.remove(at: offset).observers, .deletion))
                }
            }
        }
        for notice in notices { Callbacks.post(notice) }
    }

    func didPublishUnknownChanges() {
        guard !database.imitation.contains(.refreshOnlyByFetch) else { return }
        let masks: [Int: PropertyMask] = Dictionary(
            uniqueKeysWithValues: database.classes.map { ($0.ordinal, $0.observedMask) })
        let notices: [ChangeNotice] =
            byRow.withLock { $0.map { ChangeNotice($1, masks[$0.ordinal] ?? []) } }
            + byClass.withLock { $0.map { ChangeNotice($0.observers, .deletion) } }
        for notice in notices { Callbacks.post(notice) }
    }

    func watchOtherProcesses() {
        guard !isWatching, !database.imitation.contains(.refreshOnlyByFetch) else { return }
        isWatching = true
        for store in database.stores { store.watchOutsideCommits() }
    }
}
