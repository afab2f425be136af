import SwiftData

/// Deletes items and entries, and takes back deletions that are not yet saved.
struct ItemDeletion {
    let session: ListSession

    private var context: ModelContext { session.context }

    /// Takes an item out of every list, which views notice where they would not notice `isDeleted`, and deletes it.
    func delete(item: any PersistentModel) {
        guard item.modelContext === context else { return }
        for place in session.graph.memberships(of: item) {
            place.form.detach([place.holder], from: place.owner, session)
        }
        for form in session.graph.lists.forms(ofItem: item) {
            for case let entry as any _OrderedEntry in form.holders(ofItem: item, atMost: .max) ?? []
            where entry !== item {
                session.detached.add(entry, item: item, in: form)
                context.delete(entry)
            }
        }
        if !session.traits.keepsModelsCurrent { session.graph.load(cascadeFrom: [item]) }
        context.delete(item)
    }

    /// Deletes a holder that is in no list. Its cascade does not reach an item that some list holds.
    func delete(holder: any PersistentModel, in form: any OwnedForm) {
        if form.holderTakesItem, let item = form.item(of: holder), item !== holder,
            isListed(item, besides: form)
        {
            form.cutCascade(through: holder, session)
        }
        context.delete(holder)
    }

    func isListed(_ item: any PersistentModel, besides form: any OwnedForm) -> Bool {
        session.graph.memberships(of: item, besides: form).contains { !$0.form.isDeleted(owner: $0.owner) }
    }

    /// Takes back whatever unsaved deletion would take an item that is about to join a list.
    func takeBack(_ item: any PersistentModel) {
        let wasDeleted: Bool = item.isDeleted
        if context.undoManager != nil { noteDeletedEntries(of: item) }
        session.detached.restoreEntries(of: item, in: context)
        guard wasDeleted else { return }
        guard !session.traits.cascadesAtSave else { return context.insert(item) }
        // The cascade may have run already: both to the item from an owner, and on from the item.
        for place in session.graph.memberships(of: item) where place.form.isDeleted(owner: place.owner) {
            place.form.cutCascade(through: place.holder, session)
        }
        for model in session.graph.cascade(from: [item], through: { $0.isDeleted }) { context.insert(model) }
    }

    /// An undo or a redo deletes entries without the session's hearing of it.
    private func noteDeletedEntries(of item: any PersistentModel) {
        guard session.hasDeletions else { return }
        for form in session.graph.lists.forms(ofItem: item) {
            for case let entry as any _OrderedEntry in form.holders(ofItem: item, atMost: .max) ?? []
            where entry !== item && entry.isDeleted && form.owner(of: entry) == nil
                && !session.detached.isWaiting(entry, of: item)
            {
                session.detached.add(entry, item: item, in: form)
            }
        }
    }
}
