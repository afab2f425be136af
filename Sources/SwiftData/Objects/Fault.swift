/// Whether Apple's store would have a model's values in memory. Without an imitation it always would.
///
/// This store loads a row's values with its model. Apple's gives a relationship's members as faults, which load
/// theirs at the first use. So after `let rex = ada.pets[0]`, `rex` is ``unloaded``. `rex.name` makes it ``loaded``,
/// and traps if another context has deleted the row meanwhile.
enum Fault: UInt8 {
    case loaded
    /// It was reached through a relationship, and has been neither used nor fetched.
    case unloaded
    /// It was passed to `delete` while it was unloaded, or its deletion was saved, or it never had a row.
    case detached
}

extension Node {
    /// Loads a fault for a read of one of its persisted properties, or traps where Apple's store is reported to.
    func fireFault(for property: ModelProperty) {
        // What a fetch reads to test unsaved changes is no read of the user's.
        guard record.workspace?.readDepth ?? 0 == 0 else { return }
        if record.fault == .detached && record.life.awaitsDeletion {
            guard property is AttributeProperty else { return }
            Imitation.trapReadingDeleted(property)
        }
        if attempt({ try $0.hasLostRow() }) == true {
            Imitation.trap(
                "\(property.path) was read after its model's row had gone",
                fix: "Check isDeleted and modelContext, or fetch the model again.")
        }
        record.fault = .loaded
    }

    private func hasLostRow() throws -> Bool {
        try freshen()
        guard !record.life.isGone else { return true }
        guard let workspace = record.workspace, workspace.missedChanges > 0 else { return false }
        return try !workspace.hasRow(record.key, of: record.modelClass)
    }
}

extension Imitation {
    static func trapReadingDeleted(_ attribute: ModelProperty) -> Never {
        trap(
            "\(attribute.path) was first read after its model was deleted",
            fix: "Read it before the deletion.")
    }

    /// Traps if a cascade has reached an unloaded model, of which Apple's store would now take a snapshot.
    func checkSnapshots(of deleted: [Node], at moment: String) {
        guard contains(.trappingSnapshots), let node = deleted.first(where: { $0.record.fault == .unloaded })
        else { return }
        Self.trap(
            "\(moment) met a cascade that reaches a \(node.record.modelClass.name) which is not loaded",
            fix: "Read an attribute of each such model first, or delete from the bottom up.")
    }

    /// A model that stands where one is required and its row no longer exists.
    func makePlaceholder(_ type: Any.Type, of modelClass: _ModelClass) -> Node {
        let node: Node = modelClass.makePlaceholder(type)
        if contains(.trappingFaults) { node.record.fault = .detached }
        return node
    }
}
