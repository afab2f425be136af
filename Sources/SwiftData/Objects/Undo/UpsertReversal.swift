/// Reverses those of an edit's changes that were made to models which a later save folded into older rows.
struct UpsertReversal {
    private let edit: JournaledEdit
    private let workspace: Workspace

    init(of edit: JournaledEdit, in workspace: Workspace) {
        (self.edit, self.workspace) = (edit, workspace)
    }

    /// Returns the rest of the edit, and the rows whose upserts were taken back.
    func run() throws -> (rest: JournaledEdit, rows: Set<ObjectIdentifier>) {
        var rest: [JournalEntry] = []
        var rows: Set<ObjectIdentifier> = []
        for entry in edit.entries.reversed() {
            try uncover(entry)
            if let upsert = upsert(of: entry.model) {
                let row: Node = entry.model.node.canonical
                try row.freshen()
                guard row.isLive(in: workspace) else { continue }
                try reverse(entry, of: row, upsert)
                if case .inserted = entry.change { rows.insert(row.identity) }
            } else if let target = entry.target, let upsert = upsert(of: target) {
                if let other = try reverse(entry, toward: target.node.canonical, upsert) {
                    rest.append(other)
                }
            } else {
                rest.append(entry)
            }
        }
        return (JournaledEdit(entries: rest.reversed(), time: edit.time), rows)
    }

    private func upsert(of model: JournaledModel) -> Upsert? {
        model.upsert.flatMap { $0.time > edit.time ? $0 : nil }
    }

    /// Takes back what other models' upserts have written over the property that an entry changed.
    private func uncover(_ entry: JournalEntry) throws {
        func overlays(of model: JournaledModel) -> [Upsert] {
            model.overlays(after: upsert(of: model)?.time ?? edit.time)
        }
        let row: Node = entry.model.node.canonical
        guard row.isLive(in: workspace) else { return }
        switch entry.change {
        case .attribute(let attribute, _):
            for upsert in overlays(of: entry.model) { try upsert.takeBack(attribute, from: row) }
        case .toOne(let toOne, _):
            for upsert in overlays(of: entry.model) { try upsert.set(toOne, of: row, to: nil) }
        case .pair(let toMany, let member, _):
            try Upsert.set(
                Removal.Tie(owner: row, relationship: toMany, target: member.node.canonical), exists: false,
                in: overlays(of: entry.model) + overlays(of: member))
        case .inserted, .withdrawn, .deleted, .undeleted:
            break
        }
    }

    /// Whether someone else has since changed what this edit did to a model. Its one-to-ones then stay too.
    private func isKept(_ node: Node) -> Bool {
        guard let model = workspace.journal?.models[node] else { return false }
        let changed: [Int] = model.outsideChanges.filter { $0.value > edit.time }.map(\.key)
        return !changed.isEmpty
            && edit.entries.contains { entry in
                guard entry.model === model else { return false }
                switch entry.change {
                case .attribute(let attribute, _): return changed.contains(attribute.index)
                case .toOne(let toOne, _): return changed.contains(toOne.index)
                case .inserted: return true
                case .pair, .withdrawn, .deleted, .undeleted: return false
                }
            }
    }

    private func reverse(_ entry: JournalEntry, of row: Node, _ upsert: Upsert) throws {
        // The values that found the row are the row's own.
        func isUnique(_ property: ModelProperty) -> Bool {
            row.record.modelClass.uniques.joined().contains { $0 === property }
        }
        switch entry.change {
        case .inserted:
            try upsert.takeBack(from: row)
        case .attribute(let attribute, let old):
            if !isUnique(attribute) { try upsert.set(attribute, of: row, to: old) }
        case .toOne(let toOne, let old):
            if toOne.isOneToOne, try _LinkEnd(row, toOne).loadTarget().map(isKept) == true {
                return upsert.keep(toOne)
            }
            guard !isUnique(toOne), old.map({ canLink($0, by: toOne) }) ?? true else { return }
            try upsert.set(toOne, of: row, to: old?.node.canonical)
        case .pair(let toMany, let member, let wasMember):
            guard canLink(member, by: toMany) else { return }
            try Upsert.set(
                Removal.Tie(owner: row, relationship: toMany, target: member.node.canonical),
                exists: wasMember,
                in: [upsert, self.upsert(of: member)].compactMap { $0 })
        case .withdrawn, .deleted, .undeleted:
            break
        }
    }

    /// For another model's link to the folded one. Returns what is left to reverse in the ordinary way.
    private func reverse(_ entry: JournalEntry, toward row: Node, _ upsert: Upsert) throws -> JournalEntry? {
        switch entry.change {
        case .toOne(let toOne, _):
            // The row's end of a one-to-one has an entry of its own.
            return toOne.isOneToOne ? nil : entry
        case .pair(let toMany, _, let wasMember):
            guard entry.model.isUsable(by: edit, in: workspace), row.isLive(in: workspace) else { return nil }
            try Upsert.set(
                Removal.Tie(owner: entry.model.node, relationship: toMany, target: row), exists: wasMember,
                in: [upsert])
            return nil
        case .attribute, .inserted, .withdrawn, .deleted, .undeleted:
            return entry
        }
    }

    private func canLink(_ target: JournaledModel, by relationship: RelationshipProperty) -> Bool {
        guard target.node.canonical.isLive(in: workspace), !target.isDeletedUnrecorded else { return false }
        return relationship.decidingInverse.flatMap { target.outsideChanges[$0.index] } ?? 0 <= edit.time
    }
}
