import StoreContract

extension Workspace: UnsavedChanges {
    var types: [Any.Type] {
        var classes: [_ModelClass] = changes.insertedClasses
        for node in changes.updated where !classes.contains(where: { $0 === node.record.modelClass }) {
            classes.append(node.record.modelClass)
        }
        return classes.map(\.type)
    }

    var areOnlyToAttributes: Bool {
        changes.inserted.isEmpty && changes.deleted.isEmpty
            && !changes.updated.contains { node in
                node.record.modelClass.relationships.contains { node.record.changed.contains($0.index) }
            }
    }

    func inserted(_ type: Any.Type) -> [AnyObject] {
        guard let modelClass = changes.insertedClasses.first(where: { $0.type == type }) else { return [] }
        return changes.inserted.compactMap {
            $0.record.modelClass === modelClass && $0.record.life == .inserted ? $0.model : nil
        }
    }

    func models(setting keyPath: AnyKeyPath) -> [AnyObject] {
        let root: Any.Type = type(of: keyPath).rootType
        guard let modelClass = modelClass(of: root), let index = modelClass.property(at: keyPath)?.index
        else {
            return []
        }
        return inserted(root)
            + changes.updated.compactMap {
                $0.record.modelClass === modelClass && $0.record.changed.contains(index) ? $0.model : nil
            }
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
        database.classes.first { $0.type == type }
    }
}
