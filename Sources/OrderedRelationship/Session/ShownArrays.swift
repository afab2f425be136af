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
            let address = Int(bitPattern: identity)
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
        /// The items that the caller has added through the list, or moved from it to another.
        var placed: [AnyObject] = []

        init(_ list: ListReference) {
            self.list = list
        }
    }

    private static var depth: Int { 8 }
    /// After this many of the caller's own additions, a list's earlier arrays are forgotten.
    private static var placedLimit: Int { 256 }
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

    /// Comes before the caller puts some holders into a list. To assign an earlier array is then to take that back.
    func notePlacing(of holders: [AnyObject], in list: ListReference) {
        guard latest != nil, let form = list.form.owned else { return }
        let target: History? = existing(list)
        let hasOthers: Bool = recent.count + older.count > (target == nil ? 0 : 1)
        guard hasOthers || target?.snapshots.isEmpty == false else { return }
        for holder in holders {
            let owner: AnyObject? = hasOthers ? form.owner(of: holder) : nil
            let source: History? = owner.flatMap { existing(ListReference(form: form, owner: $0)) }
            for case let history? in [target, source] where !history.snapshots.isEmpty {
                history.placed.append(form.item(of: holder) ?? holder)
                guard history.placed.count > Self.placedLimit else { continue }
                history.snapshots.last?.isLatest = false
                history.snapshots = []
                history.placed = []
            }
        }
    }

    /// The items that the caller has put into a list, or moved from it, since its oldest array.
    func placedItems(of list: ListReference) -> Set<ObjectIdentifier> {
        Set((existing(list)?.placed ?? []).lazy.map(ObjectIdentifier.init))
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

    func deletedItems(of list: ListReference) -> Set<ObjectIdentifier> {
        Set((existing(list)?.deleted ?? []).lazy.map { ObjectIdentifier($0) })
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
