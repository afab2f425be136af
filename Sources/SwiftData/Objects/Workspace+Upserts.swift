import SwiftDataSQLite

// An insertion that has the unique value of another model's row updates that row. From then on the inserted model is
// an alias: it shows the original's values, and passes its edits on.
extension Workspace {
    /// Makes an unsaved model that has no links into an alias.
    func merge(_ node: Node, into original: Node) {
        changes.withdrawInsertion(of: node)
        node.record.become(.saved)
        node.becomeAlias(of: original)
    }

    /// Makes an alias into an unsaved model again, with the values that it shows now.
    func separate(_ alias: Node) throws {
        for attribute in alias.record.modelClass.attributes { _ = try alias.canonical.column(of: attribute) }
        try alias.followOriginal()
        alias.record.mergedInto = nil
        alias.record.origin = nil
        alias.record.key = 0
        alias.record.become(.removed, in: nil)
        // The last to be merged is the first to be separated, and its values must win again.
        reinsert(alias, isOldest: true)
    }
}

extension Node {
    func becomeAlias(of original: Node) {
        record.mergedInto = original.model
        record.origin = original.record.origin
        record.key = original.record.key
        record.removeLinks()
        // Nothing tells an alias of a change, so it looks at every read.
        record.stale = .all
    }

    /// Gives an alias its original's values and fate.
    func followOriginal() throws {
        let original: Node = canonical
        try original.freshen()
        if original.record.life.isGone != record.life.isGone {
            record.become(original.record.life.isGone ? .deletedElsewhere : .saved)
        }
        for attribute in record.modelClass.attributes {
            let value: SQLValue? = try attribute.stored(in: original.model)
            guard !attribute.isSame(value, as: try? attribute.stored(in: model)) else { continue }
            if let value { try attribute.load(value, into: model) } else { attribute.clear(in: model) }
        }
        record.refreshed = original.record.refreshed
    }
}
