/// How a relationship of some type is read and written.
public protocol _RelationshipValue: _RelationshipType {
    /// The related model, if the link holds it and it is up to date. It is a short cut past `_read`.
    static func _held(by record: _ModelRecord, _ index: Int) -> Self?
    /// The related models, or `nil` if nothing is linked.
    static func _read(_ end: _LinkEnd, isLending: Bool) -> Self?
    /// The value when nothing is linked and there is no default.
    static func _missing(_ end: _LinkEnd) -> Self
    static func _write(_ value: Self?, to end: _LinkEnd)
}

extension PersistentModel {
    @inlinable
    public static func _held(by record: _ModelRecord, _ index: Int) -> Self? {
        guard let object = record.heldTarget(index) else { return nil }
        let target: Self = unsafeDowncast(object, to: Self.self)
        return target._$record.isCurrent ? target : nil
    }

    @inlinable
    public static func _read(_ end: _LinkEnd, isLending: Bool) -> Self? {
        end.target().map { unsafeDowncast($0, to: Self.self) }
    }

    public static func _missing(_ end: _LinkEnd) -> Self {
        unsafeDowncast(end.missingTarget(), to: Self.self)
    }

    @inlinable
    public static func _write(_ value: Self?, to end: _LinkEnd) {
        end.setTarget(value)
    }
}

extension Array: _RelationshipValue where Element: PersistentModel {
    @inlinable
    public static func _held(by record: _ModelRecord, _ index: Int) -> Self? { nil }

    public static func _read(_ end: _LinkEnd, isLending: Bool) -> Self? {
        end.members(isLending: isLending)
    }

    public static func _missing(_ end: _LinkEnd) -> Self { [] }

    public static func _write(_ value: Self?, to end: _LinkEnd) {
        end.setMembers(value)
    }
}

extension Optional: _RelationshipValue where Wrapped: _RelationshipValue {
    @inlinable
    public static func _held(by record: _ModelRecord, _ index: Int) -> Self? {
        Wrapped._held(by: record, index).map { .some($0) }
    }

    @inlinable
    public static func _read(_ end: _LinkEnd, isLending: Bool) -> Self? {
        Wrapped._read(end, isLending: isLending).map { .some($0) }
    }

    public static func _missing(_ end: _LinkEnd) -> Self { nil }

    @inlinable
    public static func _write(_ value: Self?, to end: _LinkEnd) {
        Wrapped._write(value ?? nil, to: end)
    }
}
