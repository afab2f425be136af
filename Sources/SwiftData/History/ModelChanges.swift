import RowStore

/// A history entry, as one change for each model.
struct ModelChanges {
    private enum Kind: Int {
        case insert, update, delete
    }

    private struct Key: Hashable {
        let ordinal: Int
        let row: Int64
    }

    private struct Change {
        let modelClass: _ModelClass
        /// `nil` if the schema lacks the row's class.
        var concrete: ConcreteClass?
        let row: Int64
        var kind: Kind
        var properties = PropertySet()
        var tombstone: Tombstone? = nil
    }

    private let mark: HistoryMark
    private var changes: [Change] = []
    private var offsets: [Key: Int] = [:]

    init(_ entry: HistoryEntry, in database: Database, _ classes: RowClasses) throws {
        mark = entry.mark
        for table in entry.commit.tables {
            guard let modelClass = database.modelClass(of: table.table) else { continue }
            for row in table.inserted { _ = offset(of: row, modelClass, .insert) }
            for row in table.deleted {
                let offset: Int = offset(of: row, modelClass, .delete)
                changes[offset].kind = .delete
            }
            for update in table.updated {
                for column in update.columns {
                    note(modelClass.property(inColumn: column), of: update.row, modelClass)
                }
            }
        }
        database.forEachFarEnd(in: entry.commit) { note($0, of: $1, $0.owner) }
        for tombstone in entry.tombstones {
            guard let modelClass = database.modelClass(of: tombstone.table) else { continue }
            let offset: Int = offset(of: tombstone.row, modelClass, .delete)
            changes[offset].tombstone = tombstone
        }
        for offset in changes.indices {
            changes[offset].concrete = try classes.concreteClass(
                ofRow: changes[offset].row, in: changes[offset].modelClass)
        }
    }

    func hasChange(of isWanted: (ConcreteClass) -> Bool) -> Bool {
        changes.contains { $0.concrete.map(isWanted) ?? false }
    }

    func historyChanges() -> [HistoryChange] {
        var types: [ObjectIdentifier: any PersistentModel.Type] = [:]
        return changes.sorted { $0.kind.rawValue < $1.kind.rawValue }.enumerated().compactMap {
            offset, change in
            guard let concrete = change.concrete,
                let type = types[ObjectIdentifier(concrete)] ?? concrete.type as? any PersistentModel.Type
            else { return nil }
            types[ObjectIdentifier(concrete)] = type
            return make(change, of: concrete, number: mark.id &<< 28 &+ Int64(offset), as: type)
        }
    }

    private mutating func note(_ property: ModelProperty, of row: Int64, _ modelClass: _ModelClass) {
        let offset: Int = offset(of: row, modelClass, .update)
        changes[offset].properties.insert(property.index)
    }

    private mutating func offset(of row: Int64, _ modelClass: _ModelClass, _ kind: Kind) -> Int {
        let key = Key(ordinal: modelClass.ordinal, row: row)
        if let known = offsets[key] { return known }
        offsets[key] = changes.count
        changes.append(Change(modelClass: modelClass, row: row, kind: kind))
        return changes.count - 1
    }

    private func make<Model: PersistentModel>(
        _ change: Change, of concrete: ConcreteClass, number: Int64, as type: Model.Type
    )
        -> HistoryChange
    {
        let modelClass: _ModelClass = change.modelClass
        let identifier = PersistentIdentifier(
            entityName: concrete.name, store: mark.store.text, key: change.row)
        switch change.kind {
        case .insert:
            return .insert(
                DefaultHistoryInsert<Model>(
                    changeIdentifier: number, transactionIdentifier: mark.id,
                    changedPersistentIdentifier: identifier))
        case .update:
            // A key path to a property captures nothing, so any thread can use it.
            let keyPaths: [any PartialKeyPath<Model> & Sendable] = concrete.members
                .filter { change.properties.contains($0.property.index) }
                .map { unsafeBitCast($0.keyPath, to: (any PartialKeyPath<Model> & Sendable).self) }
            return .update(
                DefaultHistoryUpdate<Model>(
                    changeIdentifier: number, transactionIdentifier: mark.id,
                    changedPersistentIdentifier: identifier,
                    updatedAttributes: keyPaths))
        case .delete:
            return .delete(
                DefaultHistoryDelete<Model>(
                    changeIdentifier: number, transactionIdentifier: mark.id,
                    changedPersistentIdentifier: identifier,
                    tombstone: HistoryTombstone(
                        values: change.tombstone.map { values(in: $0, modelClass, concrete) } ?? [])))
        }
    }

    /// A value that no longer decodes, as after a change of its type, is left out.
    private func values(in tombstone: Tombstone, _ modelClass: _ModelClass, _ concrete: ConcreteClass) -> [(
        AnyKeyPath, Any
    )] {
        tombstone.values.compactMap { column, stored in
            guard !stored.isNull, let attribute = modelClass.property(inColumn: column) as? AttributeProperty,
                let keyPath = concrete.keyPath(of: attribute), let value = try? attribute.decoded(stored)
            else { return nil }
            return (keyPath, (value as? any AnyOptional)?.wrappedValue ?? value)
        }
    }
}
