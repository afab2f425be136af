/// The state of one relationship of one model.
struct Link {
    /// The row that a to-one points to while its target is not loaded, or 0.
    var rowID: Int64 = 0
    /// A to-one's target, or a to-many's ``ToManyLink``.
    var object: AnyObject? = nil
}

/// A model's links, by ``RelationshipProperty/linkIndex``. The first two need no memory of their own.
struct Links {
    private var first: Link = Link()
    private var second: Link = Link()
    private var others: [Link]? = nil

    subscript(index: Int) -> Link {
        @inline(__always) get {
            if index < 2 { return index == 0 ? first : second }
            guard let others, index - 2 < others.count else { return Link() }
            return others[index - 2]
        }
        @inline(__always) _modify {
            if index == 0 {
                yield &first
            } else if index == 1 {
                yield &second
            } else {
                var links: [Link] = others.take() ?? []
                defer { others = links }
                while links.count <= index - 2 { links.append(Link()) }
                yield &links[index - 2]
            }
        }
    }

    var holdsObjects: Bool {
        first.object != nil || second.object != nil || others?.contains { $0.object != nil } == true
    }
}

extension _ModelRecord {
    /// A to-many's state, if anything has used it.
    func existingToMany(_ relationship: RelationshipProperty) -> ToManyLink? {
        links[relationship.linkIndex].object.map { unsafeDowncast($0, to: ToManyLink.self) }
    }

    /// A to-many's state, which may not be loaded.
    func toMany(_ relationship: RelationshipProperty) -> ToManyLink {
        if let link = existingToMany(relationship) { return link }
        let link: ToManyLink = ToManyLink(isLoaded: !life.isSaved)
        setLink(Link(object: link), at: relationship.linkIndex)
        return link
    }

    /// A to-one's target, if the link holds it.
    func cachedTarget(_ relationship: RelationshipProperty) -> Node? {
        links[relationship.linkIndex].object.map(relationship.destination.node)
    }

    /// The target of the to-one that has a property index, if the link holds it and is up to date.
    @usableFromInline
    func heldTarget(_ index: Int) -> AnyObject? {
        isCurrent && life != .new ? links[modelClass.linkIndices[index]].object : nil
    }

    /// The row that a to-one points to, or 0 if it points to none or to an unsaved model.
    func targetRowID(_ relationship: RelationshipProperty) -> Int64 {
        cachedTarget(relationship)?.record.rowID ?? links[relationship.linkIndex].rowID
    }

    func points(to target: Node, by relationship: RelationshipProperty) -> Bool {
        if links[relationship.linkIndex].object === target.model { return true }
        return target.record.life.isSaved && targetRowID(relationship) == target.record.rowID
    }

    func forEachCachedTarget(_ body: (AnyObject, RelationshipProperty) -> Void) {
        for relationship in modelClass.relationships {
            guard let object = links[relationship.linkIndex].object else { continue }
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
