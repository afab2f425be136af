import SwiftData

/// Deletes the entries whose items this context deleted, which would otherwise stay hidden for ever.
///
/// No other entry is touched: one that has no item may be waiting for sync to bring it.
final class ItemlessEntries {
    /// What was deleted for a save that has not been heard to succeed.
    private var deleted: [(entry: any PersistentModel, item: any PersistentModel)] = []
    /// Where no `willSave` comes, the entries that were seen with an item and then without.
    private var noticed: [ObjectIdentifier: (entry: AnyObject, item: any PersistentModel)] = [:]

    /// Comes before a save, with the models that it deletes.
    func deleteEntries(of models: [any PersistentModel], in session: ListSession) {
        let earlier: Int = deleted.count
        for item in models {
            for form in session.graph.lists.forms(ofItem: item) where !form.isJoinable {
                for case let entry as any PersistentModel in form.holders(ofItem: item, atMost: .max) ?? []
                where !entry.isDeleted {
                    session.context.delete(entry)
                    deleted.append((entry, item))
                }
            }
        }
        guard deleted.count > earlier else { return }
        session.ifSaveFails { $0.itemless.restore(in: $0) { _ in true } }
    }

    /// Apple's store does not say that a save failed. If an item has since been taken back, its entry must be too.
    func restoreEntriesOfLiveItems(in session: ListSession) {
        restore(in: session) { !$0.isDeleted }
    }

    func forgetDeleted() {
        deleted = []
    }

    func notice(_ entry: AnyObject, of item: any PersistentModel) {
        noticed[ObjectIdentifier(entry)] = (entry, item)
    }

    /// Deletes the noticed entries whose items this context's save took. Until that save, a deletion can be taken back.
    func deleteNoticed(in session: ListSession) {
        for case (let entry as any PersistentModel, let item) in noticed.values
        where item.modelContext == nil && entry.modelContext != nil && !entry.isDeleted {
            session.context.delete(entry)
        }
        noticed = noticed.filter { $0.value.item.isDeleted }
    }

    private func restore(in session: ListSession, where isWanted: (any PersistentModel) -> Bool) {
        for (entry, item) in deleted where entry.isDeleted && isWanted(item) { session.context.insert(entry) }
        deleted.removeAll { !$0.entry.isDeleted }
    }
}
