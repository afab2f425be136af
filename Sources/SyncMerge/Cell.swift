/// What a field holds.
package enum Value: Comparable, Sendable {
    case null
    /// The name of another record.
    case link(String)
    /// An attribute's value, in a spelling that the merge need not understand.
    case data(String)

    package var link: String? {
        if case .link(let name) = self { name } else { nil }
    }

    // Swift's own comparison takes "é" and "e\u{301}" for one string. Devices must agree on the bytes.
    package static func == (left: Value, right: Value) -> Bool {
        switch (left, right) {
        case (.null, .null): true
        case (.link(let one), .link(let other)), (.data(let one), .data(let other)):
            one.utf8.count == other.utf8.count && one == other && one.utf8.elementsEqual(other.utf8)
        default: false
        }
    }

    package static func < (left: Value, right: Value) -> Bool {
        switch (left, right) {
        case (.null, .link), (.null, .data), (.link, .data): true
        case (.link(let one), .link(let other)), (.data(let one), .data(let other)):
            one.utf8.lexicographicallyPrecedes(other.utf8)
        default: false
        }
    }
}

/// One field of a record: a value, and what decides whether it beats another.
package struct Cell: Equatable, Sendable {
    package var value: Value
    package var stamp: Stamp
    /// For a value that means something only with a link, as a position does with its list: the stamp of the move that
    /// set that link. It counts before ``stamp``, so a move to another list beats any drag in the old one.
    package var tie: Stamp
    /// Set if a cascade came through this link. A later link has no mark, and that is how a move escapes the cascade.
    package var mark: CascadeMark?

    package init(_ value: Value, _ stamp: Stamp, tie: Stamp = .zero, mark: CascadeMark? = nil) {
        self.value = value
        self.stamp = stamp
        self.tie = tie
        self.mark = mark
    }

    /// The greater of two cells.
    package func joined(with other: Cell) -> Cell {
        if tie != other.tie { return tie > other.tie ? self : other }
        if stamp != other.stamp { return stamp > other.stamp ? self : other }
        if value != other.value { return value > other.value ? self : other }
        guard let mark else { return other }
        return other.mark.map { $0 > mark } == true ? other : self
    }
}

/// Says that a cascade took a record through one of its links.
package struct CascadeMark: Comparable, Sendable {
    /// A link of the parent, as the deleting device had it.
    package struct ParentLink: Equatable, Sendable {
        package var field: String
        package var stamp: Stamp

        package init(field: String, stamp: Stamp) {
            self.field = field
            self.stamp = stamp
        }
    }

    /// In one order with the record's ``Record/existence``.
    package var stamp: Stamp
    /// The record above this one in the cascade, unless that was never saved.
    package var parent: String?
    /// The stamp of the parent's own mark, or `nil` if the parent is what the user deleted.
    package var parentMark: Stamp?
    /// Where the parent's mark is. While the parent has that link or an older one, its mark may only be late.
    package var markedLink: ParentLink?
    /// The parent's to-one that the cascade came through, where the record has no link of its own to mark.
    package var through: ParentLink?

    package init(stamp: Stamp, parent: String?) {
        self.stamp = stamp
        self.parent = parent
    }

    /// A mark that holds whenever a parent is dead, and only then.
    package init(stamp: Stamp, following parent: String) {
        self.init(stamp: stamp, parent: parent)
        parentMark = Stamp(time: 1 << 52)
    }

    package static func < (left: CascadeMark, right: CascadeMark) -> Bool {
        left.stamps != right.stamps
            ? left.stamps.lexicographicallyPrecedes(right.stamps)
            : left.names.lexicographicallyPrecedes(right.names)
    }

    private var stamps: [Stamp] {
        [stamp, parentMark, markedLink?.stamp, through?.stamp].map { $0 ?? Stamp(time: -1) }
    }

    private var names: [Value] {
        [parent, markedLink?.field, through?.field].map { $0.map(Value.link) ?? .null }
    }
}
