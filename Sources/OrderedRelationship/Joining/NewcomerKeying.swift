import StoreContract
import SwiftData

/// Gives keys to the newcomers of all of a context's lists, before they are saved.
struct NewcomerKeying {
    let session: ListSession
    let changes: PendingChanges

    func run() {
        for list in listsThatMayHaveNewcomers() { Self.place(in: list, session) }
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

/// The attribute that orders some lists with no owner, whose new models get keys at the save.
struct OwnerlessColumn {
    /// Whether every model of the type is in such a list. If not, only those that one has shown get keys.
    let ordersAll: Bool
    let placeNewcomers: (PendingChanges, ListSession) -> Void
    /// Gives a model that has no key that of another, if both are of the column's type.
    let copyKey: (_ source: AnyObject, _ target: AnyObject) -> Void

    init<Item>(_ column: _KeyColumn<Item>, ordersAll: Bool) {
        self.ordersAll = ordersAll
        copyKey = { source, target in
            guard let source = source as? Item, let target = target as? Item, column.row(target).isKeyless,
                let position = column.row(source).position
            else { return }
            column.write(position, to: target)
        }
        placeNewcomers = { changes, session in
            let form = OwnerlessForm(allIn: session.context, column)
            var seen: Set<ObjectIdentifier> = []
            let shown: [AnyObject] = session.newcomers.holders(in: form.identity)
            let joined: [Row] = (shown + (ordersAll ? changes.inserted(Item.self) : [])).compactMap { model in
                guard form.item(model).modelContext != nil, seen.insert(ObjectIdentifier(model)).inserted
                else {
                    return nil
                }
                let row: Row = form.row(of: model)
                return row.isKeyless ? row : nil
            }
            guard !joined.isEmpty else { return }
            let waiting: Set<ObjectIdentifier> = Set(joined.map(\.holderID))
            let others: [Row] = form.lastRows(in: session).filter {
                !waiting.contains($0.holderID) && !form.isUnsavedAndKeyless($0)
            }
            let order = ListOrder(ListReference(form: form, owner: form), others + joined, in: session)
            ListEditor.lend(order, shown: Selection().shown(in: order), session: session) {
                $0.placeNewcomers()
            }
        }
    }
}
