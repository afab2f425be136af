import RowStore
import SwiftDataSQLite
import Synchronization

/// An attribute of a model class, with its types erased. In a model whose class lacks it, it is NULL and takes no value.
package final class AttributeProperty: ModelProperty, @unchecked Sendable {
    package let kind: ColumnKind
    /// Whether the values are files beside the store. The column then holds their names, as text.
    package let isExternal: Bool
    /// Whether a migration has filled the attribute with values that each device draws for itself.
    package let isDrawn = Atomic(false)
    let options: Schema.Attribute
    let valueType: Any.Type
    private let slot: any AttributeSlot
    private let shortCut: ColumnGetter?
    let hasDefault: Bool

    init<Model: _DeclaredModel, Value>(
        _ site: Site, _ options: Schema.Attribute, codec: Codec<Value>, get: @escaping (Model) -> Value?,
        set: @escaping (Model, Value?) -> Void, makeDefault: (() -> Value)?
    ) {
        self.kind = codec.kind
        self.isExternal = codec.kind == .data && options.options.contains(.externalStorage)
        self.options = options
        self.valueType = Value.self
        self.slot = TypedSlot(codec: codec, get: get, set: set, makeDefault: makeDefault)
        self.shortCut =
            codec.kind == .transformed ? nil : ColumnGetter { get(unsafeDowncast($0, to: Model.self)) }
        self.hasDefault = makeDefault != nil
        super.init(site, isOptional: Value.self is any AnyOptional.Type, isStored: !options.isTransient)
    }

    /// Whether SQL can compare the column's values as Swift compares the attribute's.
    var isComparable: Bool { kind != .json && kind != .transformed && !isExternal }

    /// Whether the type is an enum, which Apple's store can neither filter nor sort by.
    var isEnum: Bool { Introspection.isEnum((valueType as? any AnyOptional.Type)?.wrappedType ?? valueType) }

    var placeholder: Any? { slot.placeholder }

    var placeholderColumn: SQLValue? { slot.placeholderColumn }

    /// The value in a model's slot, or `nil` if the slot is empty.
    func value(in model: AnyObject) -> Any? {
        belongs(to: model) ? slot.value(in: model) : nil
    }

    /// The column value of a model's slot, or `nil` if the slot is empty.
    func stored(in model: AnyObject) throws -> SQLValue? {
        guard belongs(to: model) else { return .null }
        if let shortCut { return shortCut.stored(model) }
        return try namingFailure { try slot.stored(in: model) }
    }

    /// Decodes a value into a model's slot. An error names the row, if that is given.
    func load(_ value: SQLValue, into model: AnyObject, row: Int64? = nil) throws {
        guard belongs(to: model) else { return }
        do {
            try slot.load(value, into: model)
        } catch {
            let sentences: [String?] = [
                "A stored value of \(path) cannot be read: \(error).", (error as? CodecError)?.fix,
                row.map { "It is in row \($0), which model(for:) gives to overwrite or delete." },
            ]
            throw SwiftDataError.storeFailure.because(sentences.compactMap { $0 }.joined(separator: " "))
        }
    }

    func clear(in model: AnyObject) {
        if belongs(to: model) { slot.clear(in: model) }
    }

    /// Whether two column values stand for one value. Equal sets can be encoded in different orders.
    func isSame(_ one: SQLValue?, as other: SQLValue?) -> Bool {
        if one == other { return true }
        guard kind == .json, let one, let other, let text = one.text else { return false }
        // A type's own `==` may ignore some of its members.
        return text.utf8.sorted() == other.text?.utf8.sorted() && slot.areEqual(one, other)
    }

    /// The default, evaluated anew, or `nil` if there is none.
    func defaultValue() -> Any? {
        slot.defaultValue()
    }

    /// The column value of the default, evaluated anew, or `nil` if there is no default.
    package func defaultColumn() throws -> SQLValue? {
        try namingFailure(slot.defaultColumn)
    }

    /// Throws unless a fetch could read this column value.
    package func check(_ value: SQLValue) throws {
        _ = try decoded(value)
    }

    package func decoded(_ value: SQLValue) throws -> Any {
        try slot.decoded(value)
    }

    private func namingFailure(_ encode: () throws -> SQLValue?) throws -> SQLValue? {
        do {
            return try encode()
        } catch {
            throw SwiftDataError.modelValidationFailure.because("\(path) cannot be encoded: \(error).")
        }
    }
}

/// The typed storage of an attribute in its models.
private protocol AttributeSlot: AnyObject {
    var placeholder: Any? { get }
    var placeholderColumn: SQLValue? { get }
    func value(in model: AnyObject) -> Any?
    func stored(in model: AnyObject) throws -> SQLValue?
    func defaultValue() -> Any?
    func defaultColumn() throws -> SQLValue?
    func decoded(_ value: SQLValue) throws -> Any
    func load(_ value: SQLValue, into model: AnyObject) throws
    func clear(in model: AnyObject)
    /// Whether the type is `Equatable`, and two column values decode to equal values.
    func areEqual(_ one: SQLValue, _ other: SQLValue) -> Bool
}

private final class TypedSlot<Model: AnyObject, Value>: AttributeSlot {
    private let codec: Codec<Value>
    private let get: (Model) -> Value?
    private let set: (Model, Value?) -> Void
    private let makeDefault: (() -> Value)?

    init(
        codec: Codec<Value>, get: @escaping (Model) -> Value?, set: @escaping (Model, Value?) -> Void,
        makeDefault: (() -> Value)?
    ) {
        self.codec = codec
        self.get = get
        self.set = set
        self.makeDefault = makeDefault
    }

    var placeholder: Any? { codec.placeholder.map { $0 } }

    var placeholderColumn: SQLValue? { try? codec.placeholder.map(codec.encode) }

    func value(in model: AnyObject) -> Any? {
        get(unsafeDowncast(model, to: Model.self)).map { $0 }
    }

    func stored(in model: AnyObject) throws -> SQLValue? {
        guard let value = get(unsafeDowncast(model, to: Model.self)) else { return nil }
        return try codec.encode(value)
    }

    func defaultValue() -> Any? {
        makeDefault.map { $0() as Any }
    }

    func defaultColumn() throws -> SQLValue? {
        try makeDefault.map { try codec.encode($0()) }
    }

    func decoded(_ value: SQLValue) throws -> Any {
        try codec.decode(value)
    }

    func load(_ value: SQLValue, into model: AnyObject) throws {
        let decoded: Value = try codec.decode(value)
        set(unsafeDowncast(model, to: Model.self), decoded)
    }

    func clear(in model: AnyObject) {
        set(unsafeDowncast(model, to: Model.self), nil)
    }

    func areEqual(_ one: SQLValue, _ other: SQLValue) -> Bool {
        func isOther<Decoded: Equatable>(_ value: Decoded) -> Bool {
            (try? codec.decode(other)) as? Decoded == value
        }
        guard let value = (try? codec.decode(one)) as? any Equatable else { return false }
        return isOther(value)
    }
}
