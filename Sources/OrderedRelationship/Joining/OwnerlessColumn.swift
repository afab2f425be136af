import SwiftData

/// The attribute that orders some lists with no owner, whose new models get keys at the save.
struct OwnerlessColumn {
    /// Whether the attribute is known to be a stored one, which a fetch can sort by.
    let isStored: Bool
    let placeNewcomers: (PendingChanges, ListSession) -> Void
    /// Gives a model that has no key that of another, if both are of the column's type.
    let copyKey: (_ source: AnyObject, _ target: AnyObject) -> Void

    init<Item>(_ column: _KeyColumn<Item>, isStored: Bool) {
        self.isStored = isStored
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
            let joined: [Row] = (shown + changes.inserted(Item.self)).compactMap { model in
                guard form.item(model).modelContext != nil, seen.insert(ObjectIdentifier(model)).inserted
                else {
                    return nil
                }
                let row: Row = form.row(of: model)
                return row.isKeyless ? row : nil
            }
            guard !joined.isEmpty else { return }
            let waiting = Set<ObjectIdentifier>(joined.map(\.holderID))
            let others: [Row] = form.lastRows(in: session, isStored: isStored, besides: joined.count).filter {
                !waiting.contains($0.holderID) && !form.isUnsavedAndKeyless($0)
            }
            let order = ListOrder(ListReference(form: form, owner: form), others + joined, in: session)
            ListEditor.lend(order, shown: Selection().shown(in: order), session: session) {
                $0.placeNewcomers()
            }
        }
    }
}
