import OrderingCore

/// One row of a list, as it was when it was read.
struct Row {
    /// What gives a row its place.
    enum Kind: UInt8 {
        /// Its key. An entry always counts as keyed, since its `order` is part of its key.
        case keyed
        /// Only a legacy value.
        case legacy
        /// Nothing: it sorts first.
        case unplaced
        /// It is an entry whose item is absent, and is not shown.
        case hidden
        /// The holder itself is deleted.
        case deleted
    }

    /// The model that stores the position: the entry in the linked form, and otherwise the item.
    let holder: AnyObject
    /// The item, or the holder again if there is none.
    let item: AnyObject
    /// The whole part of the position, or the lowest if there is none. It is nearly always enough to sort by.
    let order: Int64
    /// The stored text, which may be malformed.
    let key: String
    let kind: Kind

    var holderID: ObjectIdentifier { ObjectIdentifier(holder) }

    var itemID: ObjectIdentifier { ObjectIdentifier(item) }

    var isVisible: Bool { kind != .hidden && kind != .deleted }

    var isKeyless: Bool { kind == .legacy || kind == .unplaced }

    var position: Position? {
        guard kind != .unplaced else { return nil }
        // If the two disagree, a version of the app that knows only `order` moved the entry.
        return Position(key: key).flatMap { $0.order == order ? $0 : nil } ?? Position(order: order)
    }

    func moved(to position: Position) -> Row {
        Row(holder: holder, item: item, order: position.order, key: position.key, kind: .keyed)
    }

    func isUnchanged(in later: Row) -> Bool {
        order == later.order && item === later.item && kind == later.kind && key == later.key
    }
}
