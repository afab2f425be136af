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
        /// The order in which it joined the list, in this context: it sorts last. Only an order's own rows are so.
        case newcomer
        /// It is an entry whose item is absent, and is not shown.
        case hidden
        /// The holder itself is deleted.
        case deleted

        /// Whether nothing that other devices can see gives the row its place.
        var isUnplaced: Bool { self == .unplaced || self == .newcomer }
    }

    /// What is left in an array when a row is moved out of it, which spares retaining and releasing its models.
    static var vacant: Row { Row() }

    private let storedHolder: AnyObject?
    /// `nil` if it is the holder.
    let separateItem: AnyObject?
    /// The whole part of the position, or the lowest if there is none. It is nearly always enough to sort by.
    private(set) var order: Int64
    /// The stored text, or `nil` if that is just the order's key. Most are, and then copying a row retains no text.
    private(set) var text: String?
    private(set) var kind: Kind

    init(holder: AnyObject, item: AnyObject? = nil, order: Int64, text: String?, kind: Kind) {
        self.storedHolder = holder
        self.separateItem = item
        self.order = order
        self.text = text
        self.kind = kind
    }

    init(_ holder: AnyObject, item: AnyObject, at position: Position) {
        self.init(
            holder: holder, item: item === holder ? nil : item, order: position.order,
            text: position.isWhole ? nil : position.key, kind: .keyed)
    }

    private init() {
        storedHolder = nil
        separateItem = nil
        order = .min
        text = nil
        kind = .deleted
    }

    /// The model that stores the position: the entry in the linked form, and otherwise the item.
    var holder: AnyObject { storedHolder! }

    /// The item, or the holder again if there is none.
    var item: AnyObject { separateItem ?? holder }

    /// The stored text, which may be malformed.
    var key: String { text ?? Position(order: order).key }

    var holderID: ObjectIdentifier { ObjectIdentifier(holder) }

    var itemID: ObjectIdentifier { ObjectIdentifier(item) }

    var isVisible: Bool { kind != .hidden && kind != .deleted }

    var isKeyless: Bool { kind == .legacy || kind == .unplaced || kind == .newcomer }

    var position: Position? { Self.position(order: order, text: text, kind: kind) }

    static func position(order: Int64, text: String?, kind: Kind) -> Position? {
        guard kind != .unplaced && kind != .newcomer else { return nil }
        // If the two disagree, a version of the app that knows only `order` moved the entry.
        return text.flatMap(Position.init(key:)).flatMap { $0.order == order ? $0 : nil }
            ?? Position(order: order)
    }

    /// The row as an order has it, if it is a newcomer.
    var asNewcomer: Row { Row(holder: holder, item: separateItem, order: .max, text: key, kind: .newcomer) }

    mutating func place(at position: Position) {
        order = position.order
        text = position.isWhole ? nil : position.key
        kind = .keyed
    }

    func isUnchanged(in later: borrowing Row) -> Bool {
        order == later.order && storedHolder === later.storedHolder && separateItem === later.separateItem
            && kind == later.kind
            && text == later.text
    }
}
