// What generated accessors call. A macro cannot tell an attribute from a relationship, so
// overloading does. An attribute lives in its typed slot; a relationship's slot holds only its default.
extension PersistentModel {
    @inlinable @_disfavoredOverload
    public func _$get<Value>(_ index: Int, _ slot: @autoclosure () -> Value?) -> Value {
        let record: _ModelRecord = _$record
        record.willRead(self, index)
        return slot() ?? record.missingAttribute(of: self, index)
    }

    @inlinable @_disfavoredOverload
    public func _$lend<Value>(_ index: Int, _ slot: @autoclosure () -> Value?) -> Value {
        _$get(index, slot())
    }

    @inlinable @_disfavoredOverload
    public func _$set<Value>(_ index: Int, _ value: Value, store: (Value?) -> Void) {
        let record: _ModelRecord = _$record
        record.willSetAttribute(of: self, index)
        store(value)
        record.didSetAttribute(of: self, index)
    }

    @inlinable
    public func _$get<Value: _RelationshipValue>(_ index: Int, _ slot: @autoclosure () -> Value?) -> Value {
        if let target = Value._held(by: _$record, index) {
            _$record.willRead(self, index)
            return target
        }
        let end = _LinkEnd(self, _$record, index)
        return Value._read(end, isLending: false) ?? slot() ?? Value._missing(end)
    }

    /// Hands a to-many's array over whole, so that the caller can change it without copying it.
    @inlinable
    public func _$lend<Value: _RelationshipValue>(_ index: Int, _ slot: @autoclosure () -> Value?) -> Value {
        let end = _LinkEnd(self, _$record, index)
        return Value._read(end, isLending: true) ?? slot() ?? Value._missing(end)
    }

    @inlinable
    public func _$set<Value: _RelationshipValue>(_ index: Int, _ value: Value, store: (Value?) -> Void) {
        Value._write(value, to: _LinkEnd(self, _$record, index))
    }
}
