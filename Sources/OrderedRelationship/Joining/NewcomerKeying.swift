import StoreContract
import SwiftData

/// Gives keys to the newcomers of all of a context's lists, before they are saved.
struct NewcomerKeying {
    let session: ListSession
    let changes: PendingChanges

    func run() {
        for list in listsThatMayHaveNewcomers() { Self.place(in: list, session) }
        for type in changes.types where session.graph.traits(of: type).isRecursive {
            for form in changes.inserted(type).first.map(session.graph.lists.forms(ofOwner:)) ?? [] {
                form.noteRoots(in: session)
            }
        }
        if session.origins.notesReads { forgetOriginsOfLeavers() }
        for column in session.ownerlessColumns.values { column.placeNewcomers(changes, session) }
    }

    /// Gives keys to the newcomers of an owned list.
    static func place(in list: ListReference, _ session: ListSession) {
        guard list.context === session.context, !list.form.isDeleted(owner: list.owner),
            session.orders.trusted(list) == nil
        else { return }
        let order: ListOrder = end(of: list, session) ?? session.orders.order(of: list, in: session)
        ListEditor.lend(order, shown: Selection().shown(in: order), session: session) { $0.placeNewcomers() }
    }

    /// The rows that have joined a list which is not loaded, and the last of its others.
    private static func end(of list: ListReference, _ session: ListSession) -> ListOrder? {
        guard let joiners = list.form.owned?.joinersOfUnloadedList(of: list.owner, in: session) else {
            return nil
        }
        let joined: [Row] = joiners.map(list.form.row)
        guard !session.newcomers.offsets(in: joined, of: list, session).isEmpty else {
            return ListOrder(list, [], in: session)
        }
        guard case .none = list.form.legacyRule,
            let last = list.form.pageSource(of: list.owner, in: session)?.rows(
                from: nil, isForward: false, limit: joined.count + 1)
        else { return nil }
        let known: Set<ObjectIdentifier> = Set(joined.map(\.holderID))
        let others: [Row] = last.filter { !known.contains($0.holderID) }
        return others.first?.isKeyless == true ? nil : ListOrder(list, others + joined, in: session)
    }

    /// Once it is saved that a child has no owner, its key belongs to no list.
    private func forgetOriginsOfLeavers() {
        for child in session.context.changedModelsArray {
            for form in session.graph.lists.forms(ofItem: child)
            where form.isJoinable && form.knowsOwners && form.owner(of: child) == nil {
                session.origins.forget(child, in: form)
            }
        }
    }

    private func listsThatMayHaveNewcomers() -> [ListReference] {
        var lists: [ListReference] = session.newcomers.lists
        var seen: Set<ListKey> = Set(lists.map(\.key))
        for end in changes.types.flatMap({ session.graph.traits(of: $0).joiningEnds }) {
            var previous: AnyObject?
            var form: (any OwnedForm)?
            for model in changes.models(setting: end.keyPath) {
                let owner: AnyObject? =
                    if let form, !end.isOnOwner { form.owner(of: model) } else { end.owner(of: model) }
                guard let owner, owner !== previous else { continue }
                previous = owner
                form = form ?? session.graph.lists.forms(ofOwner: owner).first { $0.name == end.listName }
                guard let form, form.isJoinable else { break }
                let list = ListReference(form: form, owner: owner)
                if seen.insert(list.key).inserted { lists.append(list) }
            }
        }
        return lists
    }
}
