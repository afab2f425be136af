import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Switches sync on in a store, and catches up with the migrations that it has had since.
///
/// Builds with different schemas can sync one store. Each engine takes it over from the last, and projects every record
/// again, since the last one joined what arrived but wrote only the columns that it names.
struct SchemaAdoption {
    /// What a store remembers of the schemas that have synced it.
    struct KnownSchemas: Codable {
        /// By `Entity.field`: the kind of each attribute, and "link" for each to-one. It is empty if that is not known.
        var kinds: [String: String] = [:]
        var formerNames = FormerNames()
        var version: Int64?
        var inlineLimit: Int = SyncEngine.Options().inlineLimit

        init() {}

        init(in connection: Connection) throws {
            switch try SyncTables.format(in: connection) {
            case 0: self.init()
            case SyncTables.format: self = try SyncState(connection).decoded(.schema) ?? KnownSchemas()
            default: self = try EarlierTables.memory(in: connection)
            }
        }
    }

    private let session: Session
    private let hasRecords: Bool

    /// Whether the layout has changed, or an engine with another schema has taken over.
    static func isDue(_ reader: RowReader) throws -> Bool {
        try SyncState(reader.connection)[.signature] != reader.view.signature
    }

    /// Readies the tables. Returns `nil` if the store is this engine's already.
    init?(_ session: Session, isFirst: Bool) throws {
        guard try isFirst || Self.isDue(session.reader) else { return nil }
        self.session = session
        let view: StoreView = session.reader.view
        let format: Int = try SyncTables.format(in: session.reader.connection)
        var memory = try KnownSchemas(in: session.reader.connection)
        let names: FormerNames = session.types.formerNames.merging(
            memory.formerNames.limited(to: Self.storedPaths(session)))
        hasRecords = format > 0
        if format == SyncTables.format, try !Self.isDue(session.reader), names == memory.formerNames,
            memory.inlineLimit == session.files.inlineLimit
        {
            return nil
        }
        if let renamed = session.types.pairs.values.map(\.toMany).first(where: {
            view.stored($0.edges) != $0.edges
        }) {
            throw SyncError(
                .unsupportedContainer,
                "A later version of the app has renamed \(renamed.path) in this store. Sync the store with that version."
            )
        }
        noteNewFields(in: &memory)
        if format == 0 {
            try SyncTables.create(in: session.transaction)
        } else if format < SyncTables.format {
            try EarlierTables(session, format: format).upgrade()
        }
        for entity in try session.log.takeDroppedEntities() {
            try session.records.table.forgetRows(ofType: entity)
        }
        session.stage.earlierVersion = session.stage.earlierVersion ?? memory.version
        memory.formerNames = names
        memory.version = session.stage.version
        memory.inlineLimit = session.files.inlineLimit
        try session.state.set(.schema, encoding: memory)
        try session.state.set(.signature, to: view.signature)
    }

    /// Comes after the capture.
    func finish() throws {
        guard hasRecords else { return }
        try session.records.flush()
        for name in try session.records.table.names() {
            session.touch(name)
            if !session.stage.newFields.isEmpty, let record = try session.records[name] {
                try adoptLinks(of: record)
            }
            try session.records.trim()
        }
        try Receiver(session).take(session.backlog.takeParked().map(Download.init), as: .download)
    }

    /// The store's properties that the schema does not name, or names in an earlier way.
    private static func storedPaths(_ session: Session) -> [String] {
        let view: StoreView = session.reader.view
        return view.unnamedProperties + view.unnamedTypes
            + session.types.models.values.flatMap { type in
                type.properties.map { "\(type.name).\(view.storedName(of: $0.name, in: type.name))" }
            }
    }

    private func noteNewFields(in memory: inout KnownSchemas) {
        for type in session.types.models.values {
            for property in type.properties {
                let field: Field = type.field(property)
                let place = Stage.Place(owner: type.name, field: field.name)
                let kind: String = (property as? AttributeProperty)?.kind.rawValue ?? "link"
                let known: String? = field.names.lazy.compactMap { [kinds = memory.kinds] in
                    kinds["\(type.name).\($0)"]
                }.first
                if known == nil { session.stage.newFields.insert(place) }
                if let known, !known.isEmpty, known != kind { session.stage.retypedFields.insert(place) }
                memory.kinds["\(type.name).\(field.name)"] = kind
            }
        }
    }

    /// A migration can fill a new to-one from a relationship of another shape, and that is in no log.
    private func adoptLinks(of record: LocalRecord) throws {
        guard record.isShown, let row = record.row, let type = session.types.models[record.type] else {
            return
        }
        for link in type.modelClass.toOnes {
            let field: Field = type.field(link)
            guard session.stage.newFields.contains(Stage.Place(owner: type.name, field: field.name)),
                record.content[field] == nil,
                let target = try session.record(
                    ofRow: session.columns(ofRow: row, type)?[link.column].integer, in: link.destination)
            else { continue }
            session.stage.didWrite(field, of: record.name)
            try session.edit(record) { $0.write([(field, .link(target.name))], session.stage.weakEdit) }
        }
    }
}
