import SwiftData

/// The entries that one context took out of their lists.
///
/// An entry waits to be deleted, at `willSave` or else at the end of the next edit. Until that deletion is saved,
/// adding the item again takes the entry back. So a move that is written as a removal and an insertion changes one
/// record, and no other device sees the entry of an item that stayed being deleted.
final class DetachedEntries {
    private struct Detached {
        let entry: any _OrderedEntry
        let form: any OwnedForm

        /// Whether it is in no list, and still has a row or will get one.
        var isOut: Bool { entry.modelContext != nil && form.owner(of: entry) == nil }

        /// The same, and it still has its item. Undoing its insertion, or cutting its cascade, takes that away.
        func isOut(with item: AnyObject) -> Bool { isOut && form.item(of: entry) === item }
    }

    /// The entries that are still to be deleted, oldest first.
    private var waiting: [Detached] = []
    /// Those, and the ones whose deletion may not be saved yet. Each value keeps its key's item alive.
    private var byItem: [ObjectIdentifier: (item: AnyObject, entries: [Detached])] = [:]
    private var pruningCount: Int = 16

    var waitingCount: Int { waiting.count }

    func add(_ entry: any _OrderedEntry, item: AnyObject?, in form: any OwnedForm) {
        let detached = Detached(entry: entry, form: form)
        waiting.append(detached)
        guard let item else { return }
        if byItem.count >= pruningCount { forgetSettled() }
        byItem[ObjectIdentifier(item), default: (item, [])].entries.append(detached)
    }

    /// Whether an entry of an item is one that this context will delete by itself.
    func isWaiting(_ entry: AnyObject, of item: AnyObject) -> Bool {
        byItem[ObjectIdentifier(item)]?.entries.contains { $0.entry === entry && $0.entry.hasChanges }
            ?? false
    }

    /// Takes back the unsaved deletions of an item's entries, whose cascade would reach the item. They wait again.
    func restoreEntries(of item: AnyObject, in context: ModelContext) {
        guard !byItem.isEmpty, let entries = byItem[ObjectIdentifier(item)]?.entries else { return }
        for detached in entries where detached.entry.isDeleted && detached.isOut(with: item) {
            context.insert(detached.entry)
            waiting.append(detached)
        }
    }

    /// An entry of an item that is free to join a list. No other is: it may be waiting for its owner to arrive.
    func takeSpare(for item: AnyObject, in form: any OwnedForm) -> AnyObject? {
        guard var entries = byItem[ObjectIdentifier(item)]?.entries,
            let index = entries.lastIndex(where: {
                $0.form === form && $0.isOut(with: item) && !$0.entry.isDeleted
            })
        else { return nil }
        let entry: any _OrderedEntry = entries.remove(at: index).entry
        byItem[ObjectIdentifier(item)] = (item, entries.filter { $0.entry !== entry })
        return entry
    }

    /// Deletes those of the oldest entries that are still in no list.
    func deleteFirst(_ count: Int, in session: ListSession) {
        guard count > 0, !waiting.isEmpty else { return }
        let due: [Detached] = Array(waiting.prefix(count))
        waiting.removeFirst(due.count)
        for detached in due where detached.isOut && !detached.entry.isDeleted {
            // With no changes, its detachment was saved or rolled back. Apple's models look the same either way.
            guard
                detached.entry.hasChanges
                    || (detached.form.refresh(detached.entry, in: session) && detached.isOut)
            else { continue }
            ItemDeletion(session: session).delete(holder: detached.entry, in: detached.form)
        }
    }

    /// Lets go of the entries that are back in a list, or gone.
    func forgetSettled() {
        guard !byItem.isEmpty else { return }
        byItem = byItem.filter { $0.value.entries.contains(where: \.isOut) }
        pruningCount = 2 * byItem.count + 16
    }
}
