import SwiftData

/// The entry model that `@OrderedRelationship` generates. Its four properties are a storage format.
public protocol _OrderedEntry: PersistentModel, _EntryValue {
    associatedtype _Item: PersistentModel
    associatedtype _Owner: PersistentModel

    init()
    var order: Int64 { get set }
    var position: String { get set }
    var item: _Item? { get set }
    var container: _Owner? { get set }
    static var _property: OrderedListProperty<_Item> { get }
}

/// The key paths of an entry type. The macro writes them, since one made in generic code cannot be fetched by.
public struct _EntryPaths<Entry: _OrderedEntry> {
    let order: KeyPath<Entry, Int64>
    let position: KeyPath<Entry, String>
    let item: KeyPath<Entry, Entry._Item?>
    let container: KeyPath<Entry, Entry._Owner?>
    let itemID: KeyPath<Entry._Item, PersistentIdentifier>

    public init(
        _ order: KeyPath<Entry, Int64>, _ position: KeyPath<Entry, String>,
        _ item: KeyPath<Entry, Entry._Item?>,
        _ container: KeyPath<Entry, Entry._Owner?>, _ itemID: KeyPath<Entry._Item, PersistentIdentifier>
    ) {
        self.order = order
        self.position = position
        self.item = item
        self.container = container
        self.itemID = itemID
    }
}

/// An item's relationship to its entries.
public struct _EntryInverse<Item: PersistentModel, Entry: PersistentModel> {
    let isToMany: Bool
    private(set) var cascades: Bool = false
    let entries: (Item) -> [Entry]

    public init(keeping keyPath: KeyPath<Item, Entry?>) {
        isToMany = false
        entries = { $0[keyPath: keyPath].map { [$0] } ?? [] }
    }

    public init(keeping keyPath: KeyPath<Item, some _Children<Entry>>) {
        isToMany = true
        entries = { $0[keyPath: keyPath]._children }
    }

    public init(deleting keyPath: KeyPath<Item, Entry?>) {
        self.init(keeping: keyPath)
        cascades = true
    }
}

/// The type of a relationship that holds entries. It lets a schema be searched for an item's lists.
public protocol _EntryValue {
    static var _entryType: any _OrderedEntry.Type { get }
}

extension _OrderedEntry {
    /// The entry's name in its `#Index`. A macro's arguments cannot see a name that another macro declares.
    public typealias _Indexed = Self

    public static var _entryType: any _OrderedEntry.Type { Self.self }
}

extension Optional: _EntryValue where Wrapped: _EntryValue {
    public static var _entryType: any _OrderedEntry.Type { Wrapped._entryType }
}

extension Array: _EntryValue where Element: _EntryValue {
    public static var _entryType: any _OrderedEntry.Type { Element._entryType }
}
