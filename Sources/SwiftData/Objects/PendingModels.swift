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

    /// The models that have had each value of one attribute. A model stays under a value that it has lost.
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

    init(_ modelClass: _ModelClass) {
        edited = modelClass.properties.map { _ in [] }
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

    /// Among the inserted models and those in which an attribute was set, all that may have a value, some twice.
    func models(whose attribute: AttributeProperty, mayBe key: Key) throws -> [Node] {
        let index: ValueIndex = valueIndexes[attribute.index] ?? ValueIndex()
        if valueIndexes.updateValue(index, forKey: attribute.index) == nil {
            index.waiting = inserted + edited[attribute.index]
        }
        for node in index.waiting {
            if let own = Key(try attribute.stored(in: node.model)) {
                index.models[own, default: []].append(node)
            }
        }
        index.waiting = []
        return index.models[key] ?? []
    }
}
