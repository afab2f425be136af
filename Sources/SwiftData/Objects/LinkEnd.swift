/// One relationship of one model, as generated accessors see it.
public struct _LinkEnd {
    let owner: Node
    /// As the owner's class described it when this was made.
    let relationship: RelationshipProperty

    /// Whether the owner has since been prepared or inserted, and so has taken another description of its class.
    var isOutdated: Bool { ObjectIdentifier(relationship.owner) != ObjectIdentifier(owner.record.modelClass) }

    /// The same end, as the owner's class describes it now.
    var current: _LinkEnd { _LinkEnd(owner, relationship) }

    @usableFromInline
    init(_ model: AnyObject, _ record: _ModelRecord, _ index: Int) {
        if record.isUnprepared { Node(model: model, record: record).prepare() }
        self.init(
            record.mergedInto.map(record.modelClass.node) ?? Node(model: model, record: record), index: index)
    }

    /// The relationship can be from any description of the owner's class.
    @inline(__always)
    init(_ owner: Node, _ relationship: RelationshipProperty) {
        self.init(owner, index: relationship.index)
    }

    @inline(__always)
    private init(_ owner: Node, index: Int) {
        relationship = unsafeDowncast(owner.record.modelClass[index], to: RelationshipProperty.self)
        self.owner = owner
    }

    /// A to-one's target, loaded if need be. One whose row is gone reads as `nil`.
    func loadTarget() throws -> Node? {
        try owner.freshen()
        if let target = owner.record.cachedTarget(relationship) {
            try target.freshen()
            return target.record.life.isGone ? nil : target
        }
        guard owner.record.link(at: relationship.linkIndex).rowID != 0, let workspace = owner.record.workspace
        else {
            return nil
        }
        return try workspace.loader.loadTarget(of: self, in: workspace)
    }

    /// A to-many's state, loaded if need be.
    func loadMembers() throws -> ToManyLink {
        try owner.freshen()
        let link: ToManyLink = owner.record.toMany(relationship)
        if !link.isLoaded, let workspace = owner.record.workspace {
            try workspace.loader.loadMembers(of: self, in: workspace)
        }
        return link
    }

    /// The related models, whether there can be one or many.
    func loadTargets() throws -> [Node] {
        guard relationship.belongs(to: owner.model) else { return [] }
        guard relationship.isToMany else { return try loadTarget().map { [$0] } ?? [] }
        return try loadMembers().members.map(relationship.destination.node)
    }

    @usableFromInline
    func target() -> AnyObject? {
        checkIsInserted()
        owner.record.willRead(owner.model, relationship.index)
        return (owner.attempt { _ in try loadTarget() } ?? owner.record.danglingTarget(relationship))?.model
    }

    /// What a required to-one reads as when it has no target.
    func missingTarget() -> AnyObject {
        if let last = owner.record.link(at: relationship.linkIndex).object { return last }
        return owner.record.imitation.makePlaceholder(
            relationship.destinationType, of: relationship.destination
        ).model
    }

    @usableFromInline
    func setTarget(_ model: AnyObject?) {
        if relationship.destination.mayInherit { model.map(relationship.destination.node)?.prepare() }
        owner.record.willSet(relationship.index)
        owner.attempt { _ in
            try InverseUpkeep(self).set(to: model.map(relationship.destination.node)?.canonical)
        }
        owner.record.didSet(relationship.index)
    }

    func members<Model: AnyObject>(isLending: Bool) -> [Model]? {
        let record: _ModelRecord = owner.record
        checkIsInserted()
        // An edit in place is no read: it must not cost a model that nothing observes a registrar.
        if !isLending || record.fault != .loaded { record.willRead(owner.model, relationship.index) }
        guard record.workspace != nil || record.existingToMany(relationship) != nil else { return nil }
        let array: [Model]? = owner.attempt { _ in try loadMembers().array(isLending: isLending) }
        if record.workspace?.isClosed == true && record.life.isSaved {
            Callbacks.deferring(record.dropCachedLinks)
        }
        return array ?? []
    }

    func setMembers<Model: AnyObject>(_ models: [Model]?) {
        guard models != nil || owner.record.life.isSaved || owner.record.existingToMany(relationship) != nil
        else {
            return
        }
        owner.record.willSet(relationship.index)
        owner.attempt { _ in try InverseUpkeep(self).assign(models ?? []) }
        owner.record.didSet(relationship.index)
    }

    func checkIsInserted() {
        if owner.record.life == .new { Imitation.willReadBeforeInsertion(relationship.path) }
    }
}
