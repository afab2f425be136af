extension KeyPath {
    /// A key path to a model's property captures nothing, so any thread can use it.
    var sendable: any KeyPath<Root, Value> & Sendable {
        unsafeBitCast(self, to: (any KeyPath<Root, Value> & Sendable).self)
    }
}
