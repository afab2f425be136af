import Foundation
import SwiftDataSQLite

/// The unsaved changes of one class, arranged so that a fetch meets only those that bear on it.
final class PendingModels {
    /// A column value as a dictionary's key. Text is equal as Swift's strings are.
    enum Key: Hashable {
        case integer(Int64)
        case text(String)
        case blob(Data)

        init?(_ value: SQLValue?) {
            switch value {
            case .integer(let integer): self = .integer(integer)
            case .text(let text): self = .text(text)
            case .blob(let data): self = .blob(data)
            case .real, .null, nil: return nil
            }
        }
    }

    /// A value that every match of a fetch has in an attribute, or the key of the target that it has in a to-one.
    typealias Requirement = (property: ModelProperty, key: Key)

    /// The models that have had each value of one property. A model stays under a value that it has lost.
    private final class ValueIndex {
        var models: [Key: [Node]] = [:]
        /// Models whose present value is still to be entered.
        var waiting: [Node] = []
    }

    private(set) var inserted: [Node] = []
    /// By property index: the saved models in which it was set.
    private(set) var edited: [[Node]]
    private(set) var deletedRows: Set<Int64> = []
    /// By property index.
    private var valueIndexes: [Int: ValueIndex] = [:]
    /// The offsets in ``inserted``, as far as a sort has needed them.
    private var ranks: [ObjectIdentifier: Int] = [:]
    private var rankedCount: Int = 0
    /// How many models and rows the fetches have had to look at. It is for tests.
    var visitCount: Int = 0

    init(_ modelClass: _ModelClass) {
        edited = modelClass.indexedProperties.map { _ in [] }
    }

    func noteInsertion(of node: Node) {
        inserted.append(node)
        for index in valueIndexes.values { index.waiting.append(node) }
    }

    func noteChange(of node: Node, _ index: Int, isFirst: Bool) {
        guard node.record.mergedInto == nil else { return }
        if isFirst && node.record.life.isSaved { edited[index].append(node) }
        valueIndexes[index]?.waiting.append(node)
    }

    func noteDeletion(of node: Node, _ isDeleted: Bool) {
        guard node.record.life.isSaved else { return }
        if isDeleted { deletedRows.insert(node.record.key) } else { deletedRows.remove(node.record.key) }
    }

    /// How many models were inserted before one. The save numbers their rows in this order.
    func rank(of node: Node) -> Int {
        for offset in rankedCount..<inserted.count { ranks[inserted[offset].identity] = offset }
        rankedCount = inserted.count
        return ranks[node.identity] ?? rankedCount
    }

    /// Among the inserted models and those in which the property was set, all that may have the value, some twice.
    func models(thatMayMeet required: Requirement) throws -> [Node] {
        let property: ModelProperty = required.property
        let index: ValueIndex = valueIndexes[property.index] ?? ValueIndex()
        if valueIndexes.updateValue(index, forKey: property.index) == nil {
            index.waiting = inserted + edited[property.index]
        }
        var stillWaiting: [Node] = []
        for node in index.waiting {
            var key: Key?
            if let attribute = property as? AttributeProperty {
                key = Key(try attribute.stored(in: node.model))
            } else if let toOne = property as? RelationshipProperty {
                let target: Node? = node.record.cachedTarget(toOne)
                key = .integer(target?.identifier.id.key ?? node.record.targetRowID(toOne))
                // A target that is in no context may get another identifier when it is inserted.
                if let target, target.record.workspace == nil {
                    stillWaiting.append(node)
                    continue
                }
            }
            if let key { index.models[key, default: []].append(node) }
        }
        index.waiting = stillWaiting
        return (index.models[required.key] ?? []) + stillWaiting
    }
}
