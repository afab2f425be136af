/// What a to-many relationship asks of a store, beyond what a schema can say.
package struct RelationshipRules {
    /// Attributes of its members that mean something only together with their link to its owner. Sync merges them as one.
    package let tiedAttributes: [AnyKeyPath]
    /// The relationship that keeps its targets alive, so that a cascade through another must not take them.
    package let holder: AnyKeyPath
    /// A to-one of the holder's model, if the holder holds only while that is set.
    package let anchor: AnyKeyPath?

    package init(tiedAttributes: [AnyKeyPath], holder: AnyKeyPath, anchor: AnyKeyPath? = nil) {
        self.tiedAttributes = tiedAttributes
        self.holder = holder
        self.anchor = anchor
    }
}

/// What a macro on a relationship gives to `@Model`, as the result of a peer `static func _$rules(name: Void) -> Any`.
package protocol RelationshipRulesProvider {
    var rules: RelationshipRules { get }
}
