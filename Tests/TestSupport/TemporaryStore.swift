import Foundation
import SwiftData

/// A store file in a folder that is removed when the process ends.
///
/// An optimized build releases this after its last use, which can be long before its contexts' last.
public final class TemporaryStore: Sendable {
    private static let lock = NSLock()
    nonisolated(unsafe) private static var folders: [URL] = {
        atexit {
            for folder in TemporaryStore.lock.withLock({ TemporaryStore.folders }) {
                try? FileManager.default.removeItem(at: folder)
            }
        }
        return []
    }()

    /// The tests flush their stores about 20,000 times, and each flush to a disk blocks a thread. So the
    /// stores are on Linux's file system in memory, unless it is short of room or `TMPDIR` names a folder.
    private static let root: URL = {
        let memory = "/dev/shm"
        let room = (try? FileManager.default.attributesOfFileSystem(forPath: memory))?[.systemFreeSize]
        guard ProcessInfo.processInfo.environment["TMPDIR"] == nil,
            FileManager.default.isWritableFile(atPath: memory), let room = room as? UInt64, room > 4 << 30
        else { return FileManager.default.temporaryDirectory }
        return URL(filePath: memory)
    }()

    public let folder = root.appending(path: "ordered-\(UUID())")

    public var url: URL { folder.appending(path: "test.store") }

    public init() throws {
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        Self.lock.withLock { Self.folders.append(folder) }
    }

    /// Opens the file anew, as a launch of the app would.
    public func open(_ types: any PersistentModel.Type..., plan: (any SchemaMigrationPlan.Type)? = nil) throws
        -> ModelContext
    {
        try open(Schema(types), plan: plan)
    }

    public func open(_ schema: Schema, plan: (any SchemaMigrationPlan.Type)? = nil) throws -> ModelContext {
        let configuration = ModelConfiguration(url: url, cloudKitDatabase: .none)
        let context = ModelContext(
            try ModelContainer(for: schema, migrationPlan: plan, configurations: configuration))
        context.autosaveEnabled = false
        return context
    }
}

extension ModelContext {
    public static func inMemory(_ types: any PersistentModel.Type...) throws -> ModelContext {
        let configuration = ModelConfiguration(isStoredInMemoryOnly: true, cloudKitDatabase: .none)
        let context = ModelContext(try ModelContainer(for: Schema(types), configurations: configuration))
        context.autosaveEnabled = false
        return context
    }

    /// Another context of the same container.
    public func sibling() -> ModelContext {
        ModelContext(container)
    }

    public func all<T: PersistentModel>(_ type: T.Type) throws -> [T] {
        try fetch(FetchDescriptor<T>())
    }

    /// The one model of a type.
    public func only<T: PersistentModel>(_ type: T.Type, where test: (T) -> Bool = { _ in true }) throws -> T
    {
        let models = try all(type).filter(test)
        guard models.count == 1 else { throw UnexpectedCount(type: "\(type)", count: models.count) }
        return models[0]
    }

    @discardableResult
    public func saved<T: PersistentModel>(_ model: T) throws -> T {
        insert(model)
        try save()
        return model
    }
}

struct UnexpectedCount: Error {
    let type: String
    let count: Int
}

/// The description of the error that `body` throws, or the empty string.
public func message(of body: () throws -> Any) -> String {
    do {
        _ = try body()
        return ""
    } catch {
        return "\(error)"
    }
}
