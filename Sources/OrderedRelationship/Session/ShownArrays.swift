import SwiftData

/// The arrays that each list has lately handed out, by which an assignment tells a stale copy from a removal.
///
/// A caller copies `A B C`, sync adds N, and the caller assigns `C A B`. That lacks N only because the copy did.
final class ShownArrays {
    /// An array of items, of any type.
    class Snapshot {
        /// Whether it is the latest of a list that has been read in this generation, so that noting it changes nothing.
        fileprivate(set) final var isLatest: Bool = false
        fileprivate var knownDigest: Int?

        /// Equal for snapshots with the same items, in any order.
        fileprivate var digest: Int {
            let digest: Int = knownDigest ?? items.reduce(0) { $0 &+ Self.spread($1) }
            knownDigest = digest
            return digest
        }

        var items: [ObjectIdentifier] { [] }

        var count: Int { 0 }

        private static func spread(_ identity: ObjectIdentifier) -> Int {
            let address: Int = Int(bitPattern: identity)
            return address &* (address >> 4)
        }
    }

    private final class History {
        /// Its owner is held so that its address stays its own.
        let list: ListReference
        /// Oldest first. Neighbors have different items.
        var snapshots: [Snapshot] = []
        /// The items that the list itself has deleted, and that may not be saved yet.
        var deleted: [any PersistentModel] = []
        /// The latest array from before the list's own last addition or removal.
        var forgotten: Snapshot?

        init(_ list: ListReference) {
            self.list = list
        }
    }

    private static var depth: Int { 8 }
    /// When this many rows have been shown, the lists that were not read since the time before are forgotten.
    private static var generationSize: Int { 20_000 }

    private var recent: [ListKey: History] = [:]
    private var older: [ListKey: History] = [:]
    /// The history that was added to last, which is among the recent ones. With none, there are no histories.
    private var latest: History?
    private var recentRows: Int = 0
    private var pruningCount: Int = 16
    private var hasDeletions: Bool = false

    /// Notes an array, and returns it or an equal one that was noted before.
    @discardableResult
    func note<Shown: Snapshot>(_ snapshot: Shown, of list: ListReference) -> Shown {
        guard !snapshot.isLatest, list.form.owned != nil else { return snapshot }
        let history: History = history(of: list, weighing: snapshot.count)
        if let last = history.snapshots.last, last.count == snapshot.count, last.digest == snapshot.digest {
            if last.items == snapshot.items, let same = last as? Shown {
                same.isLatest = true
                return same
            }
            history.snapshots.removeLast().isLatest = false
        }
        history.snapshots.last?.isLatest = false
        if history.snapshots.count == Self.depth { history.snapshots.removeFirst() }
        history.snapshots.append(snapshot)
        snapshot.isLatest = true
        return snapshot
    }

    /// A list's arrays, newest first.
    func snapshots(of list: ListReference) -> [Snapshot] {
        existing(list)?.snapshots.reversed() ?? []
    }

    /// Takes back an array that is about to be changed in place.
    func withdraw(_ snapshot: Snapshot, of list: ListReference) {
        snapshot.isLatest = false
        snapshot.knownDigest = nil
        existing(list)?.snapshots.removeAll { $0 === snapshot }
    }

    /// Comes when the caller adds or removes rows. To assign an earlier array is then to take that back.
    func forget(_ list: ListReference) {
        guard let history = existing(list), !history.snapshots.isEmpty else { return }
        history.snapshots.last?.isLatest = false
        history.forgotten = history.snapshots.last
        history.snapshots = []
    }

    /// The same for a list that some holders are about to join, and for those that they leave.
    func forget(_ list: ListReference, andListsOf holders: [AnyObject]) {
        guard latest != nil else { return }
        forget(list)
        guard recent.count + older.count > (existing(list) == nil ? 0 : 1), let form = list.form.owned
        else { return }
        for holder in holders {
            if let owner = form.owner(of: holder) { forget(ListReference(form: form, owner: owner)) }
        }
    }

    /// Once deletions are saved, their models say so themselves.
    func didSave() {
        guard hasDeletions else { return }
        hasDeletions = false
        for history in [recent, older].lazy.flatMap(\.values) { history.deleted = [] }
    }

    func forgetAll() {
        endGeneration()
        older = [:]
        latest = nil
    }

    func noteDeletion(of item: any PersistentModel, from list: ListReference) {
        guard list.form.owned != nil else { return }
        hasDeletions = true
        let history: History = history(of: list, weighing: 0)
        // A save may have gone unheard.
        if history.deleted.last?.isDeleted == false { history.deleted.removeAll { !$0.isDeleted } }
        history.deleted.append(item)
    }

    /// The items that a list has deleted, and the array that it had last handed out.
    func deletions(from list: ListReference) -> (items: Set<ObjectIdentifier>, array: Snapshot?) {
        existing(list).map { (Set($0.deleted.lazy.map { ObjectIdentifier($0) }), $0.forgotten) } ?? (
            [], nil
        )
    }

    private func endGeneration() {
        for history in recent.values { history.snapshots.last?.isLatest = false }
        older = recent
        recent = [:]
        recentRows = 0
        pruningCount = 16
    }

    private func existing(_ list: ListReference) -> History? {
        if let latest, latest.list.isSame(as: list) { return latest }
        return latest == nil ? nil : recent[list.key] ?? older[list.key]
    }

    private func history(of list: ListReference, weighing rows: Int) -> History {
        if let latest, latest.list.isSame(as: list) { return latest }
        defer { latest = recent[list.key] }
        if let known = recent[list.key] { return known }
        let history: History = older.removeValue(forKey: list.key) ?? History(list)
        if recentRows > Self.generationSize { endGeneration() }
        if recent.count >= pruningCount {
            // A rollback, or a saved deletion, has taken those owners out of the context.
            recent = recent.filter { $0.value.list.context != nil }
            pruningCount = 2 * recent.count + 16
        }
        recentRows += rows + 1
        recent[list.key] = history
        return history
    }
}
