extension Node {
    /// Finishes making a model whose class may be a subclass. It comes before the model's first use.
    ///
    /// The record is made by the topmost class, before there is a `self` to ask for its type. And `self.trip = trip` before
    /// `super.init` can only fill a slot. So the record learns its class here, and such relationships are set here.
    ///
    /// - Returns: Whether it has set a relationship.
    @discardableResult
    func prepare() -> Bool {
        guard record.isUnprepared, let type = type(of: model) as? any _DeclaredModel.Type else {
            return false
        }
        record.adopt(type._$class)
        var hasLinked: Bool = false
        for relationship in record.modelClass.relationships where relationship.belongs(to: model) {
            guard let value = relationship.takeInitialValue(model) as? any _RelationshipValue else {
                continue
            }
            value.write(to: _LinkEnd(self, relationship))
            hasLinked = true
        }
        return hasLinked
    }
}

extension _RelationshipValue {
    fileprivate func write(to end: _LinkEnd) {
        Self._write(self, to: end)
    }
}
