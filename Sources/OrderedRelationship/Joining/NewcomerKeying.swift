import StoreContract
import SwiftData

/// Gives keys to the newcomers of all of a context's lists, before they are saved.
struct NewcomerKeying {
    let session: ListSession
    let changes: PendingChanges

    func run() {
        for list in listsThatMayHaveNewcomers() { Self.place(in: list, session) }
        for sample in changes.samples where session.graph.traits(of: sample).isRecursive {
            for form in session.graph.lists.forms(ofOwner: sample) { form.noteRoots(in: session) }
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
        let known = Set<ObjectIdentifier>(joined.map(\.holderID))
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
        var seen = Set<ListKey>(lists.map(\.key))
        var ends: Set<AnyKeyPath> = []
        for end in changes.samples.flatMap({ session.graph.traits(of: $0).joiningEnds })
        where ends.insert(end.keyPath).inserted {
            let models: [AnyObject] = changes.models(setting: end.keyPath)
            guard let first = models.lazy.compactMap(end.owner).first,
                let form = session.graph.lists.forms(ofOwner: first).first(where: { $0.name == end.listName }
                ),
                form.isJoinable
            else { continue }
            // Children mostly come owner by owner. The home is `nil` if the owner's list needs no more looking at.
            var latest: (owner: AnyObject, home: KeyOrigins.Home?)?
            for model in models.dropFirst(form.countOfOwnAdditions(among: models, in: session)) {
                guard let owner = end.isOnOwner ? model : form.owner(of: model) else { continue }
                let list = ListReference(form: form, owner: owner)
                if owner !== latest?.owner {
                    let isSettled: Bool = seen.contains(list.key) || session.orders.trusted(list) != nil
                    latest = (owner, isSettled ? nil : KeyOrigins.Home(list))
                }
                guard let home = latest?.home,
                    end.isOnOwner || !session.origins.isOwn(form.row(of: model), at: home, in: form)
                else { continue }
                seen.insert(list.key)
                lists.append(list)
                latest?.home = nil
            }
        }
        return lists
    }
}
