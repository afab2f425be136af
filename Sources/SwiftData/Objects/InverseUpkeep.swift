/// Changes one end of a relationship so that both ends agree, and so that related models share a context.
///
/// Everything that can fail is done before the first change. It runs with ``Callbacks`` deferred, so no
/// observer sees one end changed without the other. A change starts again if those first steps have inserted the owner.
struct InverseUpkeep {
    private let end: _LinkEnd

    private var relationship: RelationshipProperty { end.relationship }

    /// The caller tells the observers of this end. Those of the other ends are told here.
    init(_ end: _LinkEnd) {
        assert(Callbacks.areDeferred)
        self.end = end
    }

    func set(to target: Node?) throws {
        let old: Node? = try end.loadTarget()
        let isSame: Bool = old?.model === target?.model
        let rival: Node? = isSame ? nil : try target.flatMap(prepareToJoin)
        guard !end.isOutdated else { return try InverseUpkeep(end.current).set(to: target) }
        end.journal?.willRelink(end, from: old, to: target)
        end.owner.record.setLink(Link(object: target?.model), at: relationship.linkIndex)
        end.owner.markChanged(relationship.index)
        if let old, !isSame { leave(old) }
        guard let target else { return }
        // Another context may change either end of a one-to-one before the save, so both are always written.
        if !isSame || relationship.isOneToOne { join(target, displacing: rival) } else { stay(in: target) }
    }

    /// Makes a to-many hold these models, each once.
    func assign<Model: AnyObject>(_ given: [Model]) throws {
        let link: ToManyLink = try end.loadMembers()
        let models: [Model] = link.endLoan(returning: given)
        let common: (prefix: Int, suffix: Int) = Introspection.commonEnds(of: link.members, models)
        let range: Range<Int> = common.prefix..<link.members.count - common.suffix
        let old: [AnyObject] = range.isEmpty ? [] : Array(link.members[range])
        let offsets: Range<Int> = common.prefix..<models.count - common.suffix
        // Preparing a model can add it to this very array.
        if relationship.destination.mayInherit,
            offsets.count(where: { relationship.destination.node(models[$0]).prepare() }) > 0
        {
            return try InverseUpkeep(end.current).assign(models)
        }
        var leaving = Set<ObjectIdentifier>(old.lazy.map(ObjectIdentifier.init))
        var joining: Set<ObjectIdentifier> = offsets.count > 1 ? Set(minimumCapacity: offsets.count) : []
        var middle: [AnyObject] = []
        var joiners: [(node: Node, rival: Node?)] = []
        for offset in offsets {
            let node: Node = relationship.destination.node(models[offset]).canonical
            if leaving.isEmpty || leaving.remove(node.identity) == nil {
                guard offsets.count == 1 || joining.insert(node.identity).inserted,
                    try !isMember(node, of: link)
                else { continue }
                joiners.append((node, try prepareToJoin(node)))
            }
            middle.append(node.model)
        }
        guard !end.isOutdated else { return try InverseUpkeep(end.current).assign(models) }
        link.replace(range, with: middle)
        if middle.count == offsets.count { link.keep(models) }
        end.owner.markChanged(relationship.index)
        for model in old where leaving.contains(ObjectIdentifier(model)) {
            end.notePair(model, isAdded: false, in: link)
            leave(relationship.destination.node(model))
        }
        for joiner in joiners {
            end.notePair(joiner.node.model, isAdded: true, in: link)
            join(joiner.node, displacing: joiner.rival)
        }
        Callbacks.release(all: old)
    }

    /// Adds or removes one pair of a loaded to-many that has a table of them. Both models are in its context.
    func setPair(with member: Node, exists: Bool) {
        if exists {
            end.attach(member)
            join(member, displacing: nil)
        } else {
            end.detach(member)
            leave(member)
        }
    }

    private func isMember(_ node: Node, of link: ToManyLink) throws -> Bool {
        guard let inverse = relationship.decidingInverse else { return link.contains(node.model) }
        try node.freshen()
        return node.record.points(to: end.owner, by: inverse)
    }

    /// Does all that can fail before a model joins the end. Returns the owner that it is taken from.
    private func prepareToJoin(_ target: Node) throws -> Node? {
        switch (end.owner.record.workspace, target.record.workspace) {
        case (let workspace?, nil):
            workspace.insert(target)
        case (nil, let workspace?):
            workspace.insert(end.owner)
        case (let ours?, let theirs?) where ours !== theirs:
            throw SwiftDataError.modelValidationFailure.because(
                "\(relationship.path) was left as it was: the new model belongs to another context. "
                    + "Look it up in this one with model(for:).")
        default:
            break
        }
        return try relationship.decidingInverse.flatMap { try _LinkEnd(target, $0).loadTarget() }
    }

    /// Updates the far end for a model that has left.
    private func leave(_ target: Node) {
        farEnd(target)?.detach(end.owner)
    }

    /// Updates the far end for a model that has joined.
    private func join(_ target: Node, displacing rival: Node?) {
        if let rival, rival.model !== end.owner.model { _LinkEnd(rival, relationship).detach(target) }
        farEnd(target)?.attach(end.owner)
    }

    /// A to-one that was set to its own value is an unsaved change like any other. The far end must know of it,
    /// since the stored link may have been moved by the time that end is loaded.
    private func stay(in target: Node) {
        guard let inverse = relationship.inverse, inverse.isToMany else { return }
        let link: ToManyLink = target.record.toMany(inverse)
        if !link.isLoaded && !link.contains(end.owner.model) { link.add(end.owner.model) }
    }

    /// `nil` if there is no inverse, or if the two ends are one.
    private func farEnd(_ target: Node) -> _LinkEnd? {
        guard let inverse = relationship.inverse, inverse !== relationship || target.model !== end.owner.model
        else { return nil }
        return _LinkEnd(target, inverse)
    }
}

// These change one end, and leave the other to the caller.
extension _LinkEnd {
    fileprivate var journal: Journal? { owner.record.workspace?.journal }

    func detach(_ target: Node) {
        if relationship.isToMany {
            let link: ToManyLink = owner.record.toMany(relationship)
            link.remove(target.model)
            notePair(target.model, isAdded: false, in: link)
        } else if owner.record.points(to: target, by: relationship) {
            journal?.willRelink(self, from: target, to: nil)
            owner.record.setLink(Link(), at: relationship.linkIndex)
        }
        didChange()
    }

    fileprivate func attach(_ target: Node) {
        if relationship.isToMany {
            let link: ToManyLink = owner.record.toMany(relationship)
            link.add(target.model)
            notePair(target.model, isAdded: true, in: link)
        } else {
            if let journal, !owner.record.points(to: target, by: relationship) {
                let old: Node? = owner.record.cachedTarget(relationship)
                journal.willRelink(self, from: old?.record.life.isGone == true ? nil : old, to: target)
            }
            owner.record.setLink(Link(object: target.model), at: relationship.linkIndex)
        }
        didChange()
    }

    fileprivate func notePair(_ model: AnyObject, isAdded: Bool, in link: ToManyLink) {
        guard relationship.decidingInverse == nil else { return }
        if let journal {
            let member: Node = relationship.destination.node(model)
            journal.willRelink(self, from: isAdded ? nil : member, to: isAdded ? member : nil)
        }
        if owner.record.life.isSaved { link.pairChanges[ObjectIdentifier(model)] = (model, isAdded) }
    }

    private func didChange() {
        owner.markChanged(relationship.index)
        guard owner.record.observers != nil, !owner.record.imitation.contains(.unobservedInverses) else {
            return
        }
        Callbacks.post(ChangeNotice(owner.record, relationship.mask))
    }
}
