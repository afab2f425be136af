import StoreContract

extension Workspace: UnsavedChanges {
    var samples: [AnyObject] {
        var samples: [AnyObject] = []
        var types: [Any.Type] = []
        for nodes in [changes.inserted, changes.updated] {
            for node in nodes where !types.contains(where: { $0 == type(of: node.model) }) {
                types.append(type(of: node.model))
                samples.append(node.model)
            }
        }
        return samples
    }

    var areOnlyToAttributes: Bool {
        changes.inserted.isEmpty && changes.deleted.isEmpty
            && !changes.updated.contains { node in
                node.record.modelClass.relationships.contains { node.record.changed.contains($0.index) }
            }
    }

    func inserted(_ type: Any.Type) -> [AnyObject] {
        guard let modelClass = modelClass(of: type),
            changes.insertedClasses.contains(where: { $0 === modelClass })
        else { return [] }
        return models(among: changes.inserted, of: type, modelClass) { $0.life == .inserted }
    }

    func models(setting keyPath: AnyKeyPath) -> [AnyObject] {
        let root: Any.Type = type(of: keyPath).rootType
        guard let modelClass = modelClass(of: root), let index = modelClass.property(at: keyPath)?.index
        else {
            return []
        }
        return inserted(root)
            + models(among: changes.updated, of: root, modelClass) { $0.changed.contains(index) }
    }

    func joiners(ofUnloaded toMany: AnyKeyPath, in owner: AnyObject) -> [AnyObject]? {
        guard let modelClass = modelClass(of: type(of: owner)),
            let relationship = modelClass.property(at: toMany) as? RelationshipProperty
        else { return nil }
        guard let link = modelClass.record(owner).existingToMany(relationship) else { return [] }
        return link.isLoaded ? nil : Callbacks.deferring { link.members }
    }

    func settingTest(for keyPath: AnyKeyPath) -> (AnyObject) -> Bool {
        guard let modelClass = modelClass(of: type(of: keyPath).rootType),
            let index = modelClass.property(at: keyPath)?.index
        else { return { _ in true } }
        return { !modelClass.record($0).life.isSaved || modelClass.record($0).changed.contains(index) }
    }

    func modelClass(of type: Any.Type) -> _ModelClass? {
        database.classes.first { $0.root.type == type }
            ?? database.classes.first { $0.classAttribute != nil && $0.root.includes(type) }
    }

    private func models(
        among nodes: [Node], of type: Any.Type, _ modelClass: _ModelClass,
        where isIncluded: (_ModelRecord) -> Bool
    ) -> [AnyObject] {
        let models: [AnyObject] = nodes.compactMap {
            $0.record.modelClass === modelClass && isIncluded($0.record) ? $0.model : nil
        }
        let concrete: ConcreteClass = modelClass.concreteClass(of: type)
        return concrete.superclass == nil ? models : models.filter { concrete.includes(Swift.type(of: $0)) }
    }
}
