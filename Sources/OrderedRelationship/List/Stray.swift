import SwiftData

/// Something that no list shows: an entry whose item is absent, or a row whose owner is.
///
/// A stray may only be waiting for a record that sync has yet to bring. Nothing is ever done with one unless you
/// call ``OrderedList/adopt(_:)`` or ``purge()``.
public struct Stray<Element: PersistentModel>: Identifiable {
    /// The identifier of the entry, or of the child in the direct form.
    public let id: PersistentIdentifier
    /// The item, or `nil` if it is absent.
    public let element: Element?
    /// The identifier of the owner, or `nil` if it is absent.
    public let ownerID: PersistentIdentifier?

    private let holder: any PersistentModel
    private let form: any OwnedForm

    /// Returns `nil` unless the holder is a stray now.
    init?(_ holder: AnyObject, in form: any OwnedForm, _ session: ListSession) {
        guard let model = holder as? any PersistentModel, model.modelContext != nil, !model.isDeleted else {
            return nil
        }
        let row: Row = form.row(of: holder)
        let owner: AnyObject? = form.owner(of: holder)
        let element: Element? = row.isVisible ? row.item as? Element : nil
        if let element {
            guard owner == nil, !session.detached.isWaiting(holder, of: element) else { return nil }
            let isChild: Bool = element === holder
            if isChild && (row.isKeyless || ItemDeletion(session: session).isListed(element, besides: form)) {
                return nil
            }
        }
        self.id = model.persistentModelID
        self.element = element
        self.holder = model
        self.form = form
        ownerID = owner.map(form.identifier(ofOwner:))
    }

    /// Deletes the stray, unless what it lacked has arrived since it was listed.
    ///
    /// An entry takes its item with it if the macro's `deleteRule` is `.cascade` and no other list has the item.
    public func purge() {
        guard let session = holder.modelContext.map(ListSession.of), let present = current else { return }
        session.edit(nil) {
            guard present.element !== holder else {
                return ItemDeletion(session: session).delete(item: holder)
            }
            if let owner = form.owner(of: holder) { form.detach([holder], from: owner, session) }
            ItemDeletion(session: session).delete(holder: holder, in: form)
        }
    }

    /// The stray as it is now, or `nil` if it no longer is one.
    fileprivate var current: Stray? {
        holder.modelContext.flatMap { Stray(holder, in: form, .of($0)) }
    }

    /// Makes a stray entry the one that its item uses when it next joins a list, or else one that is deleted.
    fileprivate func offerEntry(to session: ListSession) {
        guard let entry = holder as? any _OrderedEntry, element !== holder,
            entry.modelContext === session.context
        else { return }
        session.detached.add(entry, item: element, in: form)
    }
}

extension OrderedList {
    /// The entries of this list that are hidden because their item is absent: deleted, or not yet synced.
    public var strays: [Stray<Element>] {
        guard let session = list.session, let form = list.form.owned else { return [] }
        return trueOrder(session).unshown.filter { $0.kind == .hidden }.sorted(by: form.precedes)
            .compactMap { Stray($0.holder, in: form, session) }
    }

    /// Appends the items of those strays that still have no owner. Their entries are used again.
    public func adopt(_ strays: some Sequence<Stray<Element>>) {
        let orphans: [Stray<Element>] = strays.compactMap(\.current).filter { $0.element != nil }
        guard prepareOwner(for: orphans.compactMap(\.element)) else { return }
        change { session in
            // The entry that was offered last is taken first.
            for orphan in orphans.reversed() { session.map(orphan.offerEntry) }
            append(contentsOf: orphans.compactMap(\.element))
        }
    }
}
