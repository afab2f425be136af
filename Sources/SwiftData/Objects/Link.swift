/// The state of one relationship of one model.
struct Link {
    /// The row that a to-one points to while its target is not loaded, or 0.
    var rowID: Int64 = 0
    /// A to-one's target, or a to-many's ``ToManyLink``.
    var object: AnyObject? = nil
}

extension _ModelRecord {
    /// A to-many's state, if anything has used it.
    func existingToMany(_ relationship: RelationshipProperty) -> ToManyLink? {
        link(at: relationship.linkIndex).object.map { unsafeDowncast($0, to: ToManyLink.self) }
    }

    /// A to-many's state, which may not be loaded.
    func toMany(_ relationship: RelationshipProperty) -> ToManyLink {
        if let link = existingToMany(relationship) { return link }
        let link = ToManyLink(isLoaded: !life.isSaved)
        setLink(Link(object: link), at: relationship.linkIndex)
        return link
    }

    /// A to-one's target, if the link holds it.
    func cachedTarget(_ relationship: RelationshipProperty) -> Node? {
        link(at: relationship.linkIndex).object.map(relationship.destination.node)
    }

    /// The model whose deletion was saved, and which an imitation has left in a one-to-one.
    func danglingTarget(_ relationship: RelationshipProperty) -> Node? {
        guard relationship.isOneToOne, imitation.contains(.danglingOneToOnes) else { return nil }
        return cachedTarget(relationship).flatMap { $0.record.life == .removed ? $0 : nil }
    }

    /// The target of the to-one that has a property index, if the link holds it and is up to date.
    @usableFromInline
    func heldTarget(_ index: Int) -> AnyObject? {
        isCurrent && life != .new ? link(at: modelClass.linkIndices[index]).object : nil
    }

    /// The row that a to-one points to, or 0 if it points to none or to an unsaved model.
    func targetRowID(_ relationship: RelationshipProperty) -> Int64 {
        cachedTarget(relationship)?.record.rowID ?? link(at: relationship.linkIndex).rowID
    }

    func points(to target: Node, by relationship: RelationshipProperty) -> Bool {
        if link(at: relationship.linkIndex).object === target.model { return true }
        return target.record.life.isSaved && targetRowID(relationship) == target.record.rowID
    }

    func forEachCachedTarget(_ body: (AnyObject, RelationshipProperty) -> Void) {
        for relationship in modelClass.relationships {
            guard let object = link(at: relationship.linkIndex).object else { continue }
            guard relationship.isToMany else {
                body(object, relationship)
                continue
            }
            for member in unsafeDowncast(object, to: ToManyLink.self).heldModels {
                body(member, relationship)
            }
        }
    }

    /// Lets go of related models that can be loaded again.
    func dropCachedLinks() {
        for relationship in modelClass.relationships where !changed.contains(relationship.index) {
            setLink(
                Link(rowID: relationship.isToMany ? 0 : targetRowID(relationship)), at: relationship.linkIndex
            )
        }
    }
}
