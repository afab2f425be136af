import Foundation
import SwiftData

/// Keeps the deletion of one list's owner from taking items that a list of another property holds.
struct CascadeGuard {
    let session: ListSession

    /// Cuts the cascades that the save would follow to such items.
    ///
    /// An item that is spared may own lists in turn, whose items then have a live owner. So it goes round again.
    func spareListedItems() {
        var hasSpared: Bool = true
        while hasSpared {
            hasSpared = false
            let deleted: [any PersistentModel] = session.context.deletedModelsArray
            guard !deleted.isEmpty, session.graph.hasSharedItems else { return }
            let reached: [any PersistentModel] = session.graph.cascade(from: deleted)
            let cascade = Set<ObjectIdentifier>(reached.lazy.map { ObjectIdentifier($0) })
            for case let entry as any _OrderedEntry in deleted where spareItem(of: entry, cascade: cascade) {
                hasSpared = true
            }
            for owner in reached {
                for form in session.graph.lists.forms(ofOwner: owner)
                where session.graph.ownerTakesItems(in: form) {
                    for holder in form.holders(of: owner)
                    where spare(holder, of: owner, in: form, cascade: cascade) {
                        hasSpared = true
                    }
                }
            }
        }
    }

    /// Whether the next save's cascades will reach a model. One that may be spared does not count.
    func willDelete(_ model: AnyObject) -> Bool {
        guard session.hasDeletions,
            let start = model as? any PersistentModel
        else { return false }
        var seen: Set<ObjectIdentifier> = []
        var waiting: [any PersistentModel] = [start]
        while let next = waiting.popLast() {
            guard seen.insert(ObjectIdentifier(next)).inserted else { continue }
            if next.isDeleted { return next.hasChanges }
            let sources: [any PersistentModel] = session.graph.cascadeSources(of: next)
            if !sources.isEmpty && session.graph.memberships(of: next).count < 2 { waiting += sources }
        }
        return false
    }

    /// Where no `willSave` comes, nothing can cut a cascade in time. This says so when an item is first at risk.
    func warnIfUnguarded(_ item: any PersistentModel, joining form: any OwnedForm) {
        guard !session.expectsWillSave, session.graph.hasSharedItems else { return }
        for other in session.graph.memberships(of: item, besides: form).map(\.form) {
            for (taker, keeper) in [(form, other), (other, form)]
            where session.graph.ownerTakesItems(in: taker) {
                ListWarnings.issue(
                    "An item of \(taker.path) is in \(keeper.path) too. This store posts no willSave, so deleting the "
                        + "\(taker.ownerType) deletes the item from both. Empty its list first, or use .nullify."
                )
            }
        }
    }

    /// An entry can be deleted before the save, while the other list that has its item is still to be deleted.
    private func spareItem<Entry: _OrderedEntry>(of entry: Entry, cascade: Set<ObjectIdentifier>) -> Bool {
        let form: any OwnedForm = Entry._property.form
        guard form.holderTakesItem, entry.container == nil, let item = entry.item, !item.isDeleted,
            isListed(item, besides: form, cascade: cascade)
        else { return false }
        form.cutCascade(through: entry, session)
        return entry.item == nil
    }

    private func isListed(
        _ item: any PersistentModel, besides form: any OwnedForm, cascade: Set<ObjectIdentifier>
    ) -> Bool {
        session.graph.memberships(of: item, besides: form).contains {
            !cascade.contains(ObjectIdentifier($0.owner))
        }
    }

    private func spare(
        _ holder: AnyObject, of owner: any PersistentModel, in form: any OwnedForm,
        cascade: Set<ObjectIdentifier>
    ) -> Bool {
        guard let item = form.item(of: holder), item.modelContext != nil else { return false }
        // If cascades wait for the save, an item that is already deleted was deleted on purpose.
        guard !(item.isDeleted && session.traits.cascadesAtSave),
            isListed(item, besides: form, cascade: cascade)
        else { return false }
        form.cutCascade(through: holder, session)
        session.ifSaveFails { form.mendCascade(through: holder, to: item, of: owner, $0) }
        ItemDeletion(session: session).takeBack(item)
        return form.item(of: holder) == nil || form.owner(of: holder) == nil
    }
}
