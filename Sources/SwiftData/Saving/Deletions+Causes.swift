import RowStore
import StoreContract

extension Deletions {
    /// Tells the stores that keep cascades why each row goes.
    func keepCauses(in save: SaveTransaction) throws {
        guard !causes.isEmpty else { return }
        var isKept: [ObjectIdentifier: Bool] = [:]
        for node in nodes where node.record.life.isSaved {
            guard let (direct, relationship) = causes[node.identity] else { continue }
            let transaction: Transaction = try save.of(node.record.modelClass)
            let store = ObjectIdentifier(transaction)
            if isKept[store] == nil { isKept[store] = try transaction.keepsCascades() }
            var parent: Node? = direct
            while let unsaved = parent, !unsaved.record.life.isSaved {
                parent = causes[unsaved.identity]?.parent
            }
            guard isKept[store] == true, let parent else { continue }
            let link: String? = relationship.decidingInverse?.name
            var cascade = Cascade(
                entity: node.record.modelClass.name, row: node.record.key,
                parentEntity: parent.record.modelClass.name, parentRow: parent.record.key, link: link,
                parentLink: link == nil && !relationship.isToMany ? relationship.name : nil)
            cascade.isDirect = parent.identity == direct.identity
            for keyPath in relationship.rules?.tiedAttributes ?? [] {
                guard let attribute = node.record.modelClass.property(at: keyPath) as? AttributeProperty
                else { continue }
                cascade.tiedValues[attribute.name] = try attribute.stored(in: node.model)
            }
            try transaction.keep(cascade)
        }
    }
}
