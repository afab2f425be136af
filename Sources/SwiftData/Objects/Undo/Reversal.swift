import SwiftDataSQLite

/// Undoes one edit, or redoes it.
struct Reversal {
    private let edit: JournaledEdit
    private let journal: Journal
    private let workspace: Workspace

    init(of edit: JournaledEdit, _ journal: Journal, in workspace: Workspace) {
        (self.edit, self.journal, self.workspace) = (edit, journal, workspace)
    }

    func run() throws {
        guard let first = edit.entries.first else { return }
        // Reading the store first shows what other processes have changed.
        try workspace.read(first.model.node.record.modelClass) { _ in }
        for entry in edit.entries {
            if case .deleted = entry.change { try restore(entry.model) }
            for case let model? in [entry.model, entry.target] {
                if model.node.record.life == .removed && !model.isDeletedUnrecorded { try restore(model) }
                try model.node.freshen()
            }
        }
        let (rest, rows): (JournaledEdit, Set<ObjectIdentifier>) = try UpsertReversal(of: edit, in: workspace)
            .run()
        let kept: KeptModels = try KeptModels(in: rest, beside: rows, workspace)
        for entry in rest.entries.reversed() where !kept.contains(entry.model.node) {
            if case .inserted = entry.change, !rows.isEmpty { try detach(entry.model.node, from: rows) }
            try reverse(entry)
        }
    }

    /// A model that came with an upsert goes with it, and its delete rules must not reach the older row.
    private func detach(_ node: Node, from rows: Set<ObjectIdentifier>) throws {
        for end in node.record.modelClass.toOnes.map({ _LinkEnd(node, $0) })
        where try end.loadTarget().map({ rows.contains($0.identity) }) == true {
            try end.restoreTarget(nil)
        }
    }

    /// A model that returns by hand comes without the links that it had, which undoing its deletion has restored since.
    private func unlink(_ node: Node) throws {
        let companions: Set<ObjectIdentifier> = Set(
            edit.entries.lazy.compactMap {
                if case .withdrawn = $0.change { $0.model.node.identity } else { nil }
            })
        for relationship in node.record.modelClass.relationships
        where relationship.isToMany || relationship.isOptional {
            let end: _LinkEnd = _LinkEnd(node, relationship)
            for target in try end.loadTargets() where !companions.contains(target.identity) {
                if !relationship.isToMany {
                    try end.restoreTarget(nil)
                } else if let inverse = relationship.decidingInverse {
                    try _LinkEnd(target, inverse).restoreTarget(nil)
                } else {
                    try end.restoreMember(target, isMember: false)
                }
            }
        }
    }

    private func restore(_ model: JournaledModel) throws {
        try journal.withoutRecording {
            while let removal = model.removals.last, removal.time > edit.time {
                try removal.restore(around: model.node, in: workspace)
                Callbacks.release(model.removals.popLast())
            }
        }
    }

    private func reverse(_ entry: JournalEntry) throws {
        let node: Node = entry.model.node
        switch entry.change {
        case .attribute(let attribute, let old):
            try node.restore(attribute, to: old)
        case .toOne(let relationship, let old):
            try _LinkEnd(node, relationship).restoreTarget(old?.node.canonical)
        case .pair(let relationship, let member, let wasMember):
            guard member.isUsable(by: edit, in: workspace) else { return }
            try _LinkEnd(node, relationship).restoreMember(member.node, isMember: wasMember)
        case .inserted: workspace.setDeleted(node, true, as: .withdrawn)
        case .withdrawn:
            if entry.model.hasReturned { try unlink(node) }
            workspace.setDeleted(node, false, as: .inserted)
        case .deleted: workspace.setDeleted(node, false, as: .undeleted)
        case .undeleted: workspace.setDeleted(node, true, as: .deleted)
        }
    }
}

extension JournaledModel {
    /// Whether the model is still one that an undo can change, or link to.
    func isUsable(by edit: JournaledEdit, in workspace: Workspace) -> Bool {
        node.isLive(in: workspace) && !isDeletedUnrecorded && yieldTime <= edit.time
    }
}

extension Node {
    /// Whether the model is in a context, and has a row or has yet to get one.
    func isLive(in workspace: Workspace) -> Bool {
        record.workspace === workspace && !record.life.isGone
    }

    func restore(_ attribute: AttributeProperty, to value: SQLValue) throws {
        record.willSetAttribute(of: model, attribute.index)
        try attribute.load(value, into: model)
        record.didSetAttribute(of: model, attribute.index)
    }
}

extension _LinkEnd {
    func restoreTarget(_ target: Node?) throws {
        guard try loadTarget()?.model !== target?.model else { return }
        owner.record.willSet(relationship.index)
        try InverseUpkeep(self).set(to: target)
    }

    func restoreMember(_ member: Node, isMember: Bool) throws {
        guard try loadMembers().contains(member.model) != isMember else { return }
        owner.record.willSet(relationship.index)
        InverseUpkeep(self).setPair(with: member, exists: isMember)
    }
}
