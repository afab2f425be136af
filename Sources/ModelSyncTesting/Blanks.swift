import ModelSync
import RowStore
import SwiftData
import SwiftDataSQLite

/// The empty databases that simulations start from. Copying one is much quicker than making its tables.
@MainActor
enum Blanks {
    /// What decides the tables and rows of an empty store that syncs.
    private struct Kind: Hashable {
        let classes: [ObjectIdentifier]
        let version: Schema.Version
        let rules: ObjectIdentifier
    }

    private static var schemas: [[ObjectIdentifier]: Schema] = [:]
    private static var stores: [Kind: DatabaseTemplate] = [:]
    private static var servers: DatabaseTemplate?

    static func schema(of types: [any PersistentModel.Type]) -> Schema {
        let key: [ObjectIdentifier] = types.map { ObjectIdentifier($0) }
        let schema: Schema = schemas[key] ?? Schema(types)
        schemas[key] = schema
        return schema
    }

    static func store(_ schema: Schema, _ rules: any SyncRules) throws -> Connection {
        let kind = Kind(
            classes: schema.classes.map(ObjectIdentifier.init), version: schema.version,
            rules: ObjectIdentifier(type(of: rules)))
        if let template = stores[kind] { return try template.makeCopy() }
        let container = try ModelContainer(
            for: schema, configurations: ModelConfiguration(isStoredInMemoryOnly: true))
        _ = try Replica(
            container, storeName: nil, rules: rules, inlineLimit: SyncEngine.Options().inlineLimit)
        let template = try DatabaseTemplate(
            copying: container.database.stores[0].copyToMemory())
        stores[kind] = template
        return try template.makeCopy()
    }

    static func server() throws -> LocalSyncServer {
        let template: DatabaseTemplate =
            try servers ?? DatabaseTemplate(copying: LocalSyncServer.openDatabase(nil))
        servers = template
        return LocalSyncServer(ConnectionBox(try template.makeCopy()), sharing: MainActor.shared)
    }
}
