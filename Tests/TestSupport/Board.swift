import OrderedRelationship
import SwiftData

/// An owner that has a list of each form.
@Model public final class Board {
    public var name: String = ""
    public var position: String = ""

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship public var orderedCards: [OrderedCard]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(itemClassName: "Card", inverseRelationshipName: "pin", deleteRule: .nullify)
    public var orderedPins: [Pin]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "shares", deleteRule: .nullify)
    public var orderedShared: [SharedCard]? = []

    @Relationship(deleteRule: .cascade, inverse: \Card.board)
    @OrderedRelationship(positionName: "position", legacyPositionName: "sortIndex")
    public var storedChildren: [Card]? = []

    public init(_ name: String = "") {
        self.name = name
    }
}

@Model public final class Card {
    public var name: String = ""
    public var position: String = ""
    public var sortIndex: Int64?
    public var board: Board?
    public var superitem: Board.OrderedCard?
    public var pin: Board.Pin?
    public var shares: [Board.SharedCard]? = []

    public init(_ name: String) {
        self.name = name
    }
}

public enum Form: CaseIterable, Sendable {
    case cascading, nullifying, shared, direct

    public static let linked: [Form] = [.cascading, .nullifying, .shared]
    public static let withoutRepeats: [Form] = [.cascading, .nullifying, .direct]
}

extension Board {
    public func list(_ form: Form) -> OrderedList<Card> {
        switch form {
        case .cascading: $cards
        case .nullifying: $pins
        case .shared: $shared
        case .direct: $children
        }
    }

    public static func property(_ form: Form) -> OrderedListProperty<Card> {
        switch form {
        case .cascading: $cards
        case .nullifying: $pins
        case .shared: $shared
        case .direct: $children
        }
    }

    /// The generated array of a form.
    public subscript(form: Form) -> [Card] {
        get { self[keyPath: Self.array(form)] }
        set {
            switch form {
            case .cascading: cards = newValue
            case .nullifying: pins = newValue
            case .shared: shared = newValue
            case .direct: children = newValue
            }
        }
        _modify {
            switch form {
            case .cascading: yield &cards
            case .nullifying: yield &pins
            case .shared: yield &shared
            case .direct: yield &children
            }
        }
    }

    private static func array(_ form: Form) -> ReferenceWritableKeyPath<Board, [Card]> {
        switch form {
        case .cascading: \.cards
        case .nullifying: \.pins
        case .shared: \.shared
        case .direct: \.children
        }
    }
}

extension [Card] {
    /// New cards, from names with spaces between them.
    public init(named names: String) {
        self = names.split(separator: " ").map { Card(String($0)) }
    }

    public var names: String { map(\.name).joined(separator: " ") }
}
