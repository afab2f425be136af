import OrderingCore
import SwiftData

/// The attributes in which a model stores its own position.
public final class _KeyColumn<Model: PersistentModel> {
    private struct Legacy {
        let keyPath: AnyKeyPath
        var rule: LegacyRule = .read
        let order: (Model) -> Int64?
        let sort: () -> LegacySort<Model>?
        /// Writes the legacy value of an order unless only asked, and returns whether the model lacked it.
        var update: ((Model, _ order: Int64, _ isOnlyAsking: Bool) -> Bool)?

        init(_ keyPath: KeyPath<Model, some LegacyPosition>) {
            self.keyPath = keyPath
            order = { $0[keyPath: keyPath].legacyOrder }
            sort = { .by(keyPath) }
        }
    }

    let key: ReferenceWritableKeyPath<Model, String>
    /// Where the macro can give them, closures are much quicker than the key path.
    let read: (Model) -> String
    private let write: (Model, String) -> Void
    private let legacy: Legacy?

    public init(
        _ key: ReferenceWritableKeyPath<Model, String>, read: @escaping (Model) -> String,
        write: @escaping (Model, String) -> Void
    ) {
        self.key = key
        self.read = read
        self.write = write
        self.legacy = nil
    }

    convenience init(_ key: ReferenceWritableKeyPath<Model, String>) {
        self.init(key, read: { $0[keyPath: key] }, write: { $0[keyPath: key] = $1 })
    }

    private init(_ base: _KeyColumn, _ legacy: Legacy) {
        self.key = base.key
        self.read = base.read
        self.write = base.write
        self.legacy = legacy
    }

    var legacyRule: LegacyRule { legacy?.rule ?? .none }

    var legacySort: LegacySort<Model>? { legacy?.sort() }

    /// The key's attribute, and the legacy one if there is one.
    var keyPaths: [AnyKeyPath] { [key] + (legacy.map { [$0.keyPath] } ?? []) }

    public func reading(legacy: KeyPath<Model, some LegacyPosition>) -> _KeyColumn {
        _KeyColumn(self, Legacy(legacy))
    }

    public func writing<Value: _WritableLegacyPosition>(legacy: ReferenceWritableKeyPath<Model, Value>)
        -> _KeyColumn
    {
        var written = Legacy(legacy)
        written.rule = .written(Value._spacing)
        written.update = { model, order, isOnlyAsking in
            let value = Value(_legacyOrder: order)
            guard model[keyPath: legacy].legacyOrder != value.legacyOrder else { return false }
            if !isOnlyAsking { model[keyPath: legacy] = value }
            return true
        }
        return _KeyColumn(self, written)
    }

    func rows(_ models: [Model]) -> [Row] {
        var rows: [Row] = []
        rows.reserveCapacity(models.count)
        for model in models { rows.append(row(model)) }
        return rows
    }

    func row(_ model: Model) -> Row {
        guard !model.isDeleted else { return Row(holder: model, order: .min, text: "", kind: .deleted) }
        return storedRow(model)
    }

    /// The row that a model's attributes give, deleted or not.
    func storedRow(_ model: Model) -> Row {
        let key: String = read(model)
        if let position = Position(key: key) { return Row(model, item: model, at: position) }
        let order: Int64? = legacy?.order(model)
        return Row(holder: model, order: order ?? .min, text: key, kind: order == nil ? .unplaced : .legacy)
    }

    func write(_ position: Position, to model: Model) {
        self.write(model, position.key)
        _ = legacy?.update?(model, position.order, false)
    }

    func stores(_ position: Position, in model: Model) -> Bool {
        read(model) == position.key && legacy?.update?(model, position.order, true) != true
    }
}

/// A form whose items are their own holders.
protocol KeyColumnForm: ListForm {
    associatedtype Item: PersistentModel
    var column: _KeyColumn<Item> { get }
}

extension KeyColumnForm {
    var repetition: Repetition { .once }

    var legacyRule: LegacyRule { column.legacyRule }

    var isJoinable: Bool { true }

    func item(_ holder: AnyObject) -> Item { unsafeDowncast(holder, to: Item.self) }

    func row(of holder: AnyObject) -> Row { column.row(item(holder)) }

    func rowBeforeDeletion(of holder: AnyObject) -> Row? { column.storedRow(item(holder)) }

    func identifier(of holder: AnyObject) -> PersistentIdentifier { item(holder).persistentModelID }

    func holders(ofItem item: AnyObject, atMost limit: Int) -> [AnyObject]? { [item] }

    func makeHolders(for items: [AnyObject], in owner: AnyObject, taking: Bool, _ session: ListSession?)
        -> [AnyObject]
    {
        items
    }

    func write(_ position: Position, to holder: AnyObject) { column.write(position, to: item(holder)) }

    func stores(_ position: Position, in holder: AnyObject) -> Bool {
        column.stores(position, in: item(holder))
    }
}
