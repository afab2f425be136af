/// The models that some deletions take with them.
struct Deletions {
    /// Says whether a cascade goes through a relationship to one of its targets.
    typealias LinkTest = (_LinkEnd, Node) throws -> Bool

    private(set) var nodes: [Node] = []
    private var identities: Set<ObjectIdentifier> = []
    /// For each model that a cascade reached: the model above it, and that one's relationship.
    private(set) var causes: [ObjectIdentifier: (parent: Node, relationship: RelationshipProperty)] = [:]
    /// The relationships of those models that have a deny rule.
    private var denials: [_LinkEnd] = []
    private var cascade = UnloadedCascade()

    /// Adds some deleted models, and follows their cascades.
    ///
    /// - Parameters:
    ///   - deleted: The models.
    ///   - notingCauses: Whether to fill ``causes``.
    ///   - loadingRows: Whether each row that is reached gets a model. If not, some are ``unloaded``.
    ///   - isFollowed: Which links to follow, if not all. With a test, each row gets a model.
    mutating func add(
        _ deleted: [Node], notingCauses: Bool = false, loadingRows: Bool = true,
        following isFollowed: LinkTest? = nil
    ) throws {
        var next: Int = nodes.count
        for node in deleted { add(node) }
        guard let workspace = nodes.first?.record.workspace else { return }
        // Where `delete` marks the whole cascade, a model that is marked after its parent counts as reached.
        var unvisited: Set<ObjectIdentifier> =
            workspace.imitation.contains(.cascadeAtDelete) ? identities : []
        while true {
            guard next < nodes.count else {
                guard let reached = try cascade.advance(in: workspace) else { return }
                for target in reached { add(target) }
                continue
            }
            let node: Node = nodes[next]
            try node.freshen()
            if !unvisited.isEmpty { unvisited.remove(node.identity) }
            for relationship in node.record.modelClass.relationships {
                if relationship.options.deleteRule == .deny { denials.append(_LinkEnd(node, relationship)) }
                guard relationship.options.deleteRule == .cascade else { continue }
                let end = _LinkEnd(node, relationship)
                var targets: [Node] =
                    !loadingRows && isFollowed == nil
                        && UnloadedCascade.canFollow(relationship, of: node.record)
                    ? try cascade.follow(relationship, of: [node.record.key], in: workspace)
                    : try end.loadTargets()
                if let isFollowed { targets = try targets.filter { try isFollowed(end, $0) } }
                for target in targets where add(target) || unvisited.remove(target.identity) != nil {
                    if notingCauses { causes[target.identity] = (node, relationship) }
                }
            }
            next += 1
        }
    }

    /// The rows that were reached without a model.
    var unloaded: RowsByClass { cascade.rows }

    /// The rows to delete of one class, some perhaps twice.
    func savedRows(of modelClass: _ModelClass) -> [Int64] {
        (unloaded.groups.first { $0.modelClass === modelClass }?.rows ?? [])
            + nodes.lazy.map(\.record).filter { $0.modelClass === modelClass && $0.life.isSaved }.map(\.key)
    }

    /// All the rows to delete, each once.
    var savedRows: RowsByClass {
        var rows: RowsByClass = unloaded
        for node in nodes where node.record.life.isSaved && !cascade.contains(node.record) {
            rows.append(node.record.key, of: node.record.modelClass)
        }
        return rows
    }

    func contains(_ node: Node) -> Bool {
        !identities.isEmpty && identities.contains(node.identity)
    }

    /// Whether a model is among these, or its row was reached before it was loaded.
    func reaches(_ node: Node) -> Bool {
        contains(node) || cascade.contains(node.record)
    }

    func checkDenyRules() throws {
        for end in denials {
            guard try end.loadTargets().allSatisfy(reaches) else {
                throw SwiftDataError.modelValidationFailure.because(
                    "A \(end.relationship.owner.name) cannot be deleted while \(end.relationship.path), "
                        + "whose delete rule is .deny, holds a model. Remove or delete that first.")
            }
        }
    }

    /// Returns whether the model is new to the deletions.
    @discardableResult
    private mutating func add(_ node: Node) -> Bool {
        guard node.record.workspace != nil, identities.insert(node.identity).inserted else { return false }
        nodes.append(node)
        return true
    }
}
