import RowStore
import SwiftDataSQLite

/// Turns rows into the context's models, and brings stale models up to date.
struct RowLoader {
    /// What the models of one statement share. It is looked up once, and not for each row.
    private struct Shared {
        let modelClass: _ModelClass
        let store: Store
        let table: RowTable
        let batch: LoadBatch?
        let origin: StoreIdentity
        let root: ConcreteClass
        let classes: [Borrowed<ConcreteClass>]
        let classNames: [String]
        let classColumn: Int?
        let columns: UnsafeBufferPointer<Int>
        let toOnePlaces: [(column: Int, link: Int)]

        init(_ modelClass: _ModelClass, in store: Store, _ table: RowTable, _ batch: LoadBatch?) {
            self.modelClass = modelClass
            self.store = store
            self.table = table
            self.batch = batch
            origin = store.identity
            root = modelClass.root
            classes = modelClass.concreteClasses.map { Borrowed($0) }
            classNames = modelClass.concreteClasses.map(\.name)
            classColumn = modelClass.classAttribute?.column
            columns = modelClass.readerColumns
            toOnePlaces = modelClass.toOnePlaces.map { ($0.column, $0.link) }
        }
    }

    /// Each model that is refreshed alone pays for looking at this many, to find the other stale ones.
    private static let scannedPerRefresh: Int = 256

    private let workspace: Workspace
    /// What the models that it makes start as.
    private let fault: Fault

    init(_ workspace: Workspace, isFollowingLinks: Bool = false) {
        self.workspace = workspace
        fault = isFollowingLinks && workspace.imitation.contains(.trappingFaults) ? .unloaded : .loaded
    }

    /// The model of a row, or `nil` if there is no such row.
    func node(_ modelClass: _ModelClass, _ rowID: Int64) throws -> Node? {
        guard let known = workspace.identityMap.node(modelClass, rowID) else {
            return try load(modelClass, rowIDs: [rowID]).first
        }
        try known.freshen()
        return known.record.life.isGone ? nil : known
    }

    /// The models of those rows that exist, in no particular order.
    func load(_ modelClass: _ModelClass, rowIDs: [Int64]) throws -> [Node] {
        rowIDs.isEmpty ? [] : try load(modelClass, Selection(modelClass.table, rows: rowIDs))
    }

    /// The models last until the operation ends, whether the caller drops some or a later row cannot be read.
    func load(_ modelClass: _ModelClass, _ selection: Selection) throws -> [Node] {
        var nodes: [Node] = []
        defer { Callbacks.release(all: nodes) }
        try load(modelClass, selection) { nodes.append(modelClass.node($0)) }
        return nodes
    }

    /// Hands over the selected models one at a time. They become one batch, unless this is only a refresh.
    func load(
        _ modelClass: _ModelClass, _ selection: Selection, isRefresh: Bool = false, each: (AnyObject) -> Void
    ) throws {
        var rowIDs: [Int64] = []
        let isAlone: Bool =
            isRefresh || modelClass.toOnes.isEmpty || workspace.imitation.contains(.singleFaults)
        let batch: LoadBatch? = isAlone ? nil : LoadBatch()
        let table: RowTable = workspace.identityMap.table(of: modelClass)
        try workspace.read(modelClass) { reader in
            let hasMissedChanges: Bool = workspace.missedChanges > 0
            let shared = Shared(modelClass, in: reader.store, table, batch)
            try reader.forEach(in: selection) { row in
                let rowID: Int64 = row.integer(at: 0)
                if batch != nil { rowIDs.append(rowID) }
                guard let known = table[rowID] else {
                    return each(try make(rowID, from: row, shared))
                }
                let node: Node = modelClass.node(known)
                if hasMissedChanges { markWhatMayHaveBeenMissed(in: node.record) }
                if !node.record.stale.isEmpty { try update(node, from: row, in: shared.store) }
                if batch != nil { node.record.batch = batch }
                if node.record.fault == .unloaded && !isRefresh { node.record.fault = fault }
                each(known)
            }
        }
        batch?.rowIDs = rowIDs
    }

    func refresh(_ node: Node) throws {
        let record: _ModelRecord = node.record
        try workspace.read(record.modelClass) { reader in
            refreshOthersIfDue(record.modelClass)
            guard !record.stale.isEmpty else { return }
            var exists: Bool = false
            try reader.forEach(in: Selection(record.modelClass.table, rows: [record.rowID])) { row in
                exists = true
                try update(node, from: row, in: reader.store)
            }
            guard !exists else { return }
            record.stale = []
            guard !record.life.isGone else { return }
            workspace.hasLostRows = true
            record.become(record.life == .deleted ? .deletedTwice : .deletedElsewhere)
            for relationship in record.modelClass.relationships where relationship.isToMany {
                record.existingToMany(relationship)?.unload()
            }
            record.announce(.deletion)
        }
    }

    /// Once several models of a class have been read again one at a time, reads the rest in one statement.
    private func refreshOthersIfDue(_ modelClass: _ModelClass) {
        let count: Int = workspace.singleRefreshCounts[modelClass.ordinal, default: 0] + 1
        let isDue: Bool =
            count > 2 + workspace.identityMap.table(of: modelClass).usedCount / Self.scannedPerRefresh
        workspace.singleRefreshCounts[modelClass.ordinal] = isDue ? 0 : count
        guard isDue else { return }
        var rowIDs: [Int64] = []
        workspace.identityMap.forEachRecord(of: modelClass) { if !$0.stale.isEmpty { rowIDs.append($0.key) } }
        // If some other model cannot be read, that is reported when it is asked for.
        try? load(modelClass, Selection(modelClass.table, rows: rowIDs), isRefresh: true) { _ in }
    }

    private func markWhatMayHaveBeenMissed(in record: _ModelRecord) {
        for property in record.modelClass.columnProperties { record.stale.insert(property.mask) }
        for relationship in record.modelClass.relationships where relationship.isToMany {
            if record.existingToMany(relationship)?.missedChangesAtLoad != workspace.missedChanges {
                record.stale.insert(relationship.mask)
            }
        }
    }

    @inline(__always)
    private func make(_ rowID: Int64, from row: Statement, _ shared: borrowing Shared) throws -> AnyObject {
        guard let column = shared.classColumn, let name = row.typedColumns.text(at: column),
            let offset = shared.classNames.firstIndex(of: name)
        else { return try make(shared.root, rowID, from: row, shared) }
        return try shared.classes[offset].with { try make($0, rowID, from: row, shared) }
    }

    @inline(__always)
    private func make(
        _ concrete: ConcreteClass, _ rowID: Int64, from row: Statement, _ shared: borrowing Shared
    ) throws -> AnyObject {
        var slots = _RowReader(row.typedColumns, columns: shared.columns)
        let model: AnyObject = concrete.make(&slots)
        shared.modelClass.withRecord(of: model) { record in
            record.adopt(shared.modelClass)
            for offset in shared.toOnePlaces.indices {
                let place: (column: Int, link: Int) = shared.toOnePlaces[offset]
                record.setFirstTarget(row.integer(at: place.column), at: place.link)
            }
            record.origin = shared.origin
            if let batch = shared.batch { record.batch = batch }
            record.key = rowID
            record.fault = fault
            record.become(.saved, in: workspace)
        }
        if slots.filledCount < concrete.attributeCount {
            let node: Node = shared.modelClass.node(model)
            do {
                node.record.stale = try fillRest(of: node, after: slots, from: row, in: shared.store)
            } catch {
                Callbacks.release(model)
                throw error
            }
        }
        shared.table.set(model, at: rowID)
        return model
    }

    /// Returns the attributes that were left unread.
    private func fillRest(of node: Node, after slots: _RowReader, from row: Statement, in store: Store) throws
        -> PropertyMask
    {
        var unread: PropertyMask = []
        for attribute in node.concreteClass.attributes where !slots.hasFilled(attribute.index) {
            if try !fill(attribute, of: node, from: row, in: store) { unread.insert(attribute.mask) }
        }
        return unread
    }

    /// Returns false for a value that does not decode, where that is not to stop the work.
    private func fill(_ attribute: AttributeProperty, of node: Node, from row: Statement, in store: Store)
        throws -> Bool
    {
        let value: SQLValue = row[attribute.column]
        let isInFile: Bool = attribute.isExternal && value.text != nil
        if isInFile || (store.allowsMissingValues && value.isNull && !attribute.isOptional) {
            attribute.clear(in: node.model)
            return true
        }
        do {
            try attribute.load(value, into: node.model, row: row.integer(at: 0))
            return true
        } catch {
            guard workspace.loadsUnreadableRows || node.record.life.awaitsDeletion else { throw error }
            return false
        }
    }

    /// The model stays stale if one of its values cannot be read.
    private func update(_ node: Node, from row: Statement, in store: Store) throws {
        let record: _ModelRecord = node.record
        var unread: PropertyMask = []
        let conflict: UnsavedGroups? =
            record.changed.isEmpty ? nil : try UnsavedGroups(of: node, meeting: row)
        let outdated: PropertySet = conflict?.outdated ?? PropertySet()
        var differences: PropertyMask = updateLinks(of: node, from: row, keeping: conflict?.keptLinks)
        defer { Callbacks.post(ChangeNotice(record, differences)) }
        if record.life.isGone {
            // Another context has undone its deletion.
            record.become(record.life == .deletedTwice ? .deleted : .saved)
            record.announce(.deletion)
        }
        if record.stale == .all && record.observers == nil && record.changed.isEmpty
            && workspace.journal == nil
        {
            // No one needs to know what differs.
            var slots = _RowReader(row.typedColumns, columns: record.modelClass.readerColumns)
            record.modelClass.read(node.model, &slots)
            if slots.filledCount < node.concreteClass.attributeCount {
                unread = try fillRest(of: node, after: slots, from: row, in: store)
            }
        } else {
            for attribute in node.concreteClass.attributes
            where outdated.contains(attribute.index)
                || (record.stale.contains(attribute.mask) && !record.changed.contains(attribute.index))
            {
                let value: SQLValue = row[attribute.column]
                let old: SQLValue? = try? attribute.stored(in: node.model)
                guard old != value else { continue }
                guard try fill(attribute, of: node, from: row, in: store) else {
                    unread.insert(attribute.mask)
                    continue
                }
                if workspace.journal != nil && !attribute.isSame(old, as: value) {
                    record.refreshed.insert(attribute.mask)
                }
                differences.insert(attribute.mask)
            }
        }
        record.stale = unread
    }

    private func updateLinks(of node: Node, from row: Statement, keeping kept: PropertySet?) -> PropertyMask {
        let record: _ModelRecord = node.record
        var differences: PropertyMask = []
        for relationship in record.modelClass.relationships {
            let isStale: Bool = record.stale.contains(relationship.mask)
            let isChanged: Bool = record.changed.contains(relationship.index)
            if isStale && isChanged { workspace.changes.isContested = true }
            if relationship.isToMany {
                guard isStale, let link = record.existingToMany(relationship), link.isLoaded else { continue }
                link.unload()
            } else {
                let rowID: Int64 = row.integer(at: relationship.column)
                guard !isChanged, !record.holdsTarget(rowID, by: relationship) else { continue }
                if rowID == 0 && record.danglingTarget(relationship) != nil { continue }
                if kept?.contains(relationship.index) != true {
                    record.setLink(Link(rowID: rowID), at: relationship.linkIndex)
                }
            }
            differences.insert(relationship.mask)
        }
        return differences
    }
}

extension _ModelRecord {
    /// Whether a to-one names this row, or holds the context's own model for it.
    func holdsTarget(_ rowID: Int64, by relationship: RelationshipProperty) -> Bool {
        let link: Link = self.link(at: relationship.linkIndex)
        guard let cached = link.object.map(relationship.destination.record) else {
            return link.rowID == rowID
        }
        return cached.life.isSaved && cached.key == rowID && cached.mergedInto == nil
    }
}
