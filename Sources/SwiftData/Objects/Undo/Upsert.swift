import SwiftDataSQLite

/// What a save did to a row when it folded an inserted model into it, and how much of that is still to be undone.
///
/// The model's earlier edits are reversed on that row. Where the model had no link, the row shows its own.
final class Upsert {
    /// A to-one that the model set.
    struct Override {
        /// The row's target before that.
        let own: Node?
        var given: Node
    }

    /// When the save was, on the journal's clock.
    let time: Int
    /// The model's own attributes, which its instance loses as it comes to stand for the row.
    private(set) var values: [Int: (attribute: AttributeProperty, value: SQLValue)] = [:]
    private var attributes: [Overwrite]
    /// By property index.
    private var toOnes: [Int: Override]
    /// The pairs that the row has only because the model had them.
    private var pairs: Set<Pair>

    init(time: Int, attributes: [Overwrite], toOnes: [Int: Override], pairs: [Removal.Tie]) {
        (self.time, self.attributes, self.toOnes) = (time, attributes, toOnes)
        self.pairs = Set(pairs.map(Pair.init))
        for overwrite in attributes {
            values[overwrite.attribute.index] = (overwrite.attribute, overwrite.new)
        }
    }

    /// Gives the row back all that it had, except what has been changed again since.
    func takeBack(from row: Node) throws {
        for attribute in row.record.modelClass.attributes { try takeBack(attribute, from: row) }
        for toOne in row.record.modelClass.toOnes { try set(toOne, of: row, to: nil) }
        for pair in pairs { try Self.set(pair.tie, exists: false, in: [self]) }
    }

    func takeBack(_ attribute: AttributeProperty, from row: Node) throws {
        guard let old = attributes.first(where: { $0.attribute === attribute })?.old else { return }
        try show(attribute, of: row, as: old)
        attributes.removeAll { $0.attribute === attribute }
    }

    /// Leaves a to-one as it is for good.
    func keep(_ toOne: RelationshipProperty) {
        toOnes[toOne.index] = nil
    }

    func set(_ attribute: AttributeProperty, of row: Node, to value: SQLValue) throws {
        values[attribute.index] = (attribute, value)
        try show(attribute, of: row, as: value)
    }

    /// An attribute that has been given another value since keeps that.
    private func show(_ attribute: AttributeProperty, of row: Node, as value: SQLValue) throws {
        guard let offset = attributes.firstIndex(where: { $0.attribute === attribute }) else { return }
        try row.loadIfExternal(attribute)
        guard attribute.isSame(try attribute.stored(in: row.model), as: attributes[offset].new) else {
            return
        }
        attributes[offset] = Overwrite(attribute: attribute, old: attributes[offset].old, new: value)
        try row.restore(attribute, to: value)
    }

    /// A to-one that has been given another target since keeps that, as does the far end of a one-to-one.
    func set(_ toOne: RelationshipProperty, of row: Node, to target: Node?) throws {
        let end: _LinkEnd = _LinkEnd(row, toOne)
        let present: Node? = try end.loadTarget()
        let override: Override? = toOnes.removeValue(forKey: toOne.index)
        if let present, let override, present.model !== override.given.canonical.model { return }
        if let target {
            toOnes[toOne.index] = Override(own: override == nil ? present : override?.own, given: target)
            return try end.restoreTarget(target)
        }
        guard let override else { return }
        var own: Node? = override.own?.canonical
        try own?.freshen()
        if own?.record.workspace == nil || own?.record.life.readsAsDeleted == true { own = nil }
        if let inverse = toOne.decidingInverse,
            let partner = try own.flatMap({ try _LinkEnd($0, inverse).loadTarget() }),
            partner.model !== row.model
        {
            own = nil
        }
        if own != nil || toOne.isOptional { try end.restoreTarget(own) }
    }

    /// Adds a pair, or removes it if the row did not have it before. Either end may be that of an upsert.
    static func set(_ tie: Removal.Tie, exists: Bool, in upserts: [Upsert]) throws {
        let end: _LinkEnd = _LinkEnd(tie.owner, tie.relationship)
        if exists {
            guard try !end.loadMembers().contains(tie.target.model) else { return }
            upserts.first?.pairs.insert(Pair(tie))
        } else {
            guard upserts.contains(where: { $0.pairs.remove(Pair(tie)) != nil }) else { return }
        }
        try tie.target.freshen()
        if !tie.target.record.life.isGone { try end.restoreMember(tie.target, isMember: exists) }
    }
}

extension Upsert {
    /// A pair, which is the same from both of its ends.
    private struct Pair: Hashable {
        let tie: Removal.Tie

        init(_ tie: Removal.Tie) {
            self.tie = tie
        }

        static func == (left: Pair, right: Pair) -> Bool {
            let (one, other): (Removal.Tie, Removal.Tie) = (left.tie, right.tie)
            return
                (one.relationship === other.relationship && one.owner.model === other.owner.model
                && one.target.model === other.target.model)
                || (one.relationship.inverse === other.relationship && one.owner.model === other.target.model
                    && one.target.model === other.owner.model)
        }

        func hash(into hasher: inout Hasher) {
            hasher.combine(tie.owner.identity.hashValue ^ tie.target.identity.hashValue)
        }
    }
}
