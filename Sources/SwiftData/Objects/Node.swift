import SwiftDataSQLite
import Synchronization

/// A model with its type erased, beside its record.
struct Node: Hashable {
    private static let lastTemporaryKey = Atomic<Int64>(0)

    let model: AnyObject
    let record: _ModelRecord

    var identity: ObjectIdentifier { ObjectIdentifier(model) }

    /// The node that holds this one's relationships.
    var canonical: Node { record.mergedInto.map(record.modelClass.node) ?? self }

    var concreteClass: ConcreteClass { record.modelClass.concreteClass(of: type(of: model)) }

    var persistentModel: any PersistentModel {
        guard let typed = model as? any PersistentModel else {
            preconditionFailure("\(record.modelClass.name) was not declared with @Model.")
        }
        return typed
    }

    var identifier: PersistentIdentifier {
        if record.key == 0 {
            record.key = Self.lastTemporaryKey.add(1, ordering: .relaxed).newValue
            record.workspace?.changes.noteIdentifier(of: self)
        }
        return PersistentIdentifier(
            entityName: concreteClass.name, store: record.origin?.text, key: record.key)
    }

    static func == (left: Node, right: Node) -> Bool {
        left.model === right.model
    }

    func hash(into hasher: inout Hasher) {
        hasher.combine(identity)
    }

    /// Takes in what other contexts have saved.
    func freshen() throws {
        if record.hasWaitingCommits { record.workspace?.catchUp() }
        if !record.stale.isEmpty, let workspace = record.workspace {
            try workspace.loader.refresh(self, in: workspace)
        }
    }

    /// An attribute's present value, from its file if need be. `nil` if its slot is empty, or it does not decode.
    func column(of attribute: AttributeProperty) throws -> SQLValue? {
        try freshen()
        guard record.life.isSaved, let workspace = record.workspace else {
            return try attribute.stored(in: model)
        }
        if record.stale.contains(attribute.mask) && record.mergedInto == nil { return nil }
        if attribute.isExternal && attribute.value(in: model) == nil {
            try workspace.loader.loadExternal(attribute, of: self, in: workspace)
        }
        return try attribute.stored(in: model)
    }

    /// Sets an attribute as its setter does.
    func set(_ attribute: AttributeProperty, to value: SQLValue) throws {
        record.willSetAttribute(of: model, attribute.index)
        try attribute.load(value, into: model)
        record.didSetAttribute(of: model, attribute.index)
    }

    /// Tells the context that a property was set.
    func markChanged(_ index: Int) {
        guard let workspace = record.workspace else { return }
        workspace.changes.trackChange(of: self, index)
        if record.watchBits != 0 { workspace.watches.noteChange(of: record, PropertyMask(index: index)) }
    }

    /// For accessors, which cannot throw: the context's next fetch or save throws in their place.
    @discardableResult
    func attempt<Result>(_ body: (Node) throws -> Result?) -> Result? {
        Callbacks.deferring {
            do {
                return try body(self)
            } catch {
                record.workspace?.deferError(error)
                return nil
            }
        }
    }
}

extension _ModelClass {
    func record(_ model: AnyObject) -> _ModelRecord {
        defer { extendLifetime(model) }
        return node(model).record
    }

    /// Lends a model's record, which spares retaining it.
    @inline(__always)
    func withRecord<Result>(of model: AnyObject, _ body: (_ModelRecord) -> Result) -> Result {
        defer { extendLifetime(model) }
        return Borrowed(objectAccess.record(model)).with { body(unsafeDowncast($0, to: _ModelRecord.self)) }
    }

    func node(_ model: AnyObject) -> Node {
        let record: AnyObject = objectAccess.record(model).takeUnretainedValue()
        return Node(model: model, record: unsafeDowncast(record, to: _ModelRecord.self))
    }

    /// A model that stands where one is required and its row no longer exists.
    func makePlaceholder(_ type: Any.Type) -> Node {
        let node: Node = node(concreteClass(of: type).makeBlank())
        node.record.adopt(self)
        node.record.become(.placeholder)
        return node
    }
}
