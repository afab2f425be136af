/// A way for a caller to name a row.
enum RowName {
    /// By its item. If that repeats, the call says which of its rows are meant.
    case item(AnyObject)
    /// By its holder, which may be of another property's list.
    case holder(AnyObject, form: (any OwnedForm)?)

    /// The item, unless it is a holder that has none.
    var item: AnyObject? {
        switch self {
        case .item(let item):
            return item
        case .holder(let holder, let form):
            guard let form, form.row(of: holder).isVisible else { return nil }
            return form.item(of: holder)
        }
    }

    /// The named holder, if it is one of this form's.
    func holder(in form: any ListForm) -> AnyObject? {
        guard case .holder(let holder, let own) = self, own === form else { return nil }
        return holder
    }
}

/// Where rows are put.
struct Destination {
    /// `nil` if none was given, or if the one that was given names nothing.
    let anchor: RowName?
    private let isAfter: Bool
    private let isStart: Bool

    init(_ anchor: RowName??, isAfter: Bool) {
        self.anchor = anchor ?? nil
        self.isAfter = isAfter
        if case .none = anchor { isStart = isAfter } else { isStart = false }
    }

    /// A page has ends of its own. A filtered list has those of the whole.
    func gap(in editor: ListEditor, isPage: Bool) -> Int {
        if let anchor, let offset = editor.order.offsets(named: [anchor]).first {
            return offset + (isAfter ? 1 : 0)
        }
        if isPage { return editor.shown.gap(before: isStart ? 0 : .max) }
        return isStart ? 0 : editor.rows.count
    }
}

extension ListOrder {
    /// The ascending offsets of the rows that have some names.
    func offsets(named names: [RowName]) -> [Int] {
        var items: [AnyObject] = []
        var offsets: [Int] = []
        for name in names {
            switch name {
            case .item(let item): items.append(item)
            case .holder:
                if let offset = name.holder(in: list.form).flatMap(offset(ofHolder:)) {
                    offsets.append(offset)
                }
            }
        }
        if !items.isEmpty { offsets += self.offsets(of: items).values.joined() }
        return offsets.count > 1 ? Set(offsets).sorted() : offsets
    }
}

extension ListReference {
    /// Whether a holder of this form is in this list.
    func has(_ holder: AnyObject) -> Bool {
        guard let form = form.owned else { return form.mayHave(holder, in: owner) }
        return form.owner(of: holder).map { $0 === owner } ?? !form.knowsOwners
    }
}
