import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// The dead records whose values a device still has.
struct Trash {
    /// In milliseconds: a list's entry that was deleted this close to its item went because of that item.
    private static let sameSave: Int64 = 2_000

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    func contents() throws -> [DeletedModel] {
        try session.records.flush()
        let all: [LocalRecord] = try session.records.table.namesOfDead(since: .max).compactMap {
            try session.records[$0]
        }
        .filter { session.types.models[$0.type] != nil }
        session.records.decode(all)
        let byName: [String: LocalRecord] = Dictionary(uniqueKeysWithValues: all.map { ($0.name, $0) })
        let itemFields: [String: Field] = session.types.models.compactMapValues { $0.itemLink.map($0.field) }
        func item(of entry: LocalRecord) -> LocalRecord? {
            itemFields[entry.type].flatMap(entry.link).flatMap { byName[$0] }
        }
        var deadness: Deadness = session.makeDeadness()
        var children: [String: [String]] = [:]
        var roots: [LocalRecord] = []
        for record in all {
            let content: Record = record.content
            var parents: [String] = try deadness.linksThatTake(content).compactMap {
                content.cells[$0]?.mark?.parent
            }
            if content.existence.isDeleted {
                let item: LocalRecord? = item(of: record).flatMap {
                    $0.content.existence.isDeleted ? $0 : nil
                }
                parents =
                    item.flatMap { abs(time(of: $0) - time(of: record)) <= Self.sameSave ? [$0.name] : nil }
                    ?? []
            }
            parents = parents.filter { byName[$0] != nil }
            for parent in parents { children[parent, default: []].append(record.name) }
            if parents.isEmpty { roots.append(record) }
        }
        return roots.compactMap { root in
            var members = TouchedRecords()
            members.insert(root.name)
            var next: Int = 0
            while next < members.names.count {
                for child in children[members.names[next]] ?? [] { members.insert(child) }
                next += 1
            }
            // A row that was removed from a list shows as its item, and not as its entry.
            let item: LocalRecord? = item(of: root).flatMap { members.names.contains($0.name) ? $0 : nil }
            return describe(item ?? root, deletedAt: time(of: root), members: members.names)
        }
        .sorted { ($0.date, $0.id) > ($1.date, $1.id) }
    }

    func restore(_ deleted: DeletedModel) throws {
        let edit = Edit(time: try session.now, version: session.stage.version)
        // It may have come back and gone again since it was listed, with other rows.
        let isCurrent: Bool = try session.records[deleted.id]?.content.latestExistenceStamp == deleted.stamp
        for name in try isCurrent
            ? deleted.members : contents().first(where: { $0.id == deleted.id })?.members ?? []
        {
            try session.records.trim()
            guard let record = try session.records[name], record.isDead else { continue }
            try session.edit(record) { $0.restore(edit) }
            record.flags.insert(.isUnseen)
            if let released = ModelType.releasedName(name) { try relink(released, to: name) }
        }
        try Projection(session).run(.local)
    }

    /// Drops the values of the records that have been dead since some time or longer.
    func forget(deadSince time: Int64, tidiesFiles: Bool) throws {
        try session.records.flush()
        var tidiesFiles: Bool = tidiesFiles
        for name in try session.records.table.namesOfDead(since: time) {
            try session.records.trim()
            guard let record = try session.records[name], !record.isShown else { continue }
            tidiesFiles =
                tidiesFiles
                || session.types.models[record.type]?.modelClass.attributes.contains(where: \.isExternal)
                    != false
            record.content = record.content.tombstone
            record.formerBody = nil
            record.serverBody = nil
            record.deadSince = nil
            session.records.save(record)
        }
        guard tidiesFiles else { return }
        try session.records.flush()
        var needed: Set<LargeValue> = []
        try session.records.table.forEachWithLargeValues { record in
            if record.isDead || !record.isShown { needed.formUnion(record.content.largeValues) }
        }
        try session.files.tidy(keeping: needed)
    }

    /// Takes back what the deletion of a model with an identity did to the links and pairs that named it.
    private func relink(_ released: String, to name: String) throws {
        for case let record? in try session.dependents.takeLinks(to: released).map({ try session.records[$0] }
        ) {
            try session.edit(record) { content in
                for (field, cell) in content.cells where cell.value.link == released {
                    content.write([(Field(field), .link(name))], .weak())
                }
                guard session.types.pairs[content.type] != nil, content.existence.stamp.step > 0 else {
                    return
                }
                content.setDeleted(false, .weak())
                content.hasValues = true
            }
        }
    }

    /// A deletion of format 1, or of a migration, has no time of its own.
    private func time(of record: LocalRecord) -> Int64 {
        let time: Int64 = record.content.latestExistenceStamp.time
        return time > 1 ? time : record.deadSince ?? 0
    }

    private func describe(_ record: LocalRecord, deletedAt time: Int64, members: [String]) -> DeletedModel? {
        guard let type = session.types.models[record.type],
            let concrete = type.concreteClass(of: record.content)
        else { return nil }
        var values: [Int: SQLValue] = [:]
        for attribute in type.modelClass.attributes where attribute.belongs(to: concrete) {
            values[attribute.column] =
                record.content[type.field(attribute)].map(\.value.column) ?? (try? attribute.defaultColumn())
        }
        return DeletedModel(
            id: record.name, model: concrete.name, date: Date(timeIntervalSince1970: Double(time) / 1_000),
            stamp: record.content.latestExistenceStamp, members: members,
            modelClass: type.modelClass, values: values)
    }
}

extension Replica {
    /// Drops the values of the models that have been deleted for some time. `tidiesFiles` even if there are none.
    func forgetDeleted(olderThan age: Duration, tidiesFiles: Bool = false) throws {
        let milliseconds = Int64(max(.zero, age) / .milliseconds(1))
        guard
            try tidiesFiles
                || read({
                    try RecordTable($0.connection).hasDead(since: EditLog($0).currentTime - milliseconds)
                })
        else { return }
        var unreported = Tally()
        try transaction(&unreported) {
            try Trash($0).forget(
                deadSince: milliseconds == 0 ? .max : $0.now - milliseconds, tidiesFiles: tidiesFiles)
        }
    }
}
