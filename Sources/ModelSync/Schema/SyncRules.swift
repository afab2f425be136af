import SwiftData
import SyncMerge

/// What a replica goes by. The simulator has rules of its own, which promise as little as CloudKit does.
package protocol SyncRules: Sendable {
    func declarations(of modelClass: _ModelClass) throws -> ModelDeclarations
    /// The former names that count, of those that are known.
    func honoured(_ names: FormerNames) -> FormerNames
    /// A device's copy of a record, once it has met the server's.
    func merge(_ own: Record, with server: Record, named name: String) -> Record
}

/// What a class tells sync beyond its columns.
package struct ModelDeclarations {
    /// By the name of the class or subclass.
    var identities: [String: [AttributeProperty]] = [:]
    var groups: [[ModelProperty]] = []
    var ties: [(link: RelationshipProperty, attributes: [ModelProperty])] = []
    /// The relationships through which a cascade can reach the model.
    var owners: [RelationshipProperty] = []
    /// The relationships to what keeps the model alive, as a list does, each with the link that its holder needs to count.
    var heldEnds: [(end: RelationshipProperty, anchor: RelationshipProperty?)] = []

    package init() {}
}

/// The engine's own rules.
package struct LaterEditWins: SyncRules {
    package init() {}

    package func declarations(of modelClass: _ModelClass) throws -> ModelDeclarations {
        func keyPaths<Model: SyncedModel>(of type: Model.Type) -> (
            identity: [AnyKeyPath], groups: [[AnyKeyPath]]
        ) {
            (type.syncIdentity, type.syncGroups)
        }
        var result = ModelDeclarations()
        for concrete in modelClass.concreteClasses {
            guard let type = concrete.type as? any SyncedModel.Type else { continue }
            let declared: (identity: [AnyKeyPath], groups: [[AnyKeyPath]]) = keyPaths(of: type)
            let identity: [AttributeProperty] = declared.identity.compactMap {
                modelClass.columnProperty(at: $0) as? AttributeProperty
            }
            guard identity.count(where: { !$0.isExternal }) == declared.identity.count,
                declared.groups.joined().allSatisfy({ modelClass.columnProperty(at: $0) != nil })
            else {
                throw SyncError(
                    .unsupportedContainer,
                    "The syncIdentity of \(concrete.name) can list only stored attributes that are not in external storage, "
                        + "and its syncGroups only stored attributes and to-one relationships.")
            }
            if !identity.isEmpty { result.identities[concrete.name] = identity }
        }
        result.groups = modelClass.groups
        result.ties = modelClass.ties
        result.owners = modelClass.relationships.filter { $0.inverse?.cascades == true }
        result.heldEnds = modelClass.heldEnds
        return result
    }

    package func honoured(_ names: FormerNames) -> FormerNames {
        names
    }

    package func merge(_ own: Record, with server: Record, named name: String) -> Record {
        own.joined(with: server)
    }
}
