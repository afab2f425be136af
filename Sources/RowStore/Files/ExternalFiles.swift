import Foundation
import SwiftDataSQLite

/// The files of `.externalStorage` attributes, in a folder beside the store.
///
/// A file is written before the transaction that names it commits, and is removed after the one that
/// drops it. A crash can therefore leave a file too many, which ``removeAll(except:)`` finds, and never one too few.
final class ExternalFiles {
    typealias Mark = (created: Int, obsolete: Int)

    private let storeURL: URL?
    private let folder: URL?
    private var created: [URL] = []
    private var obsolete: [URL] = []

    init(besideStoreAt url: URL?) {
        storeURL = url
        folder = url.map { URL(fileURLWithPath: $0.absoluteURL.resolvingSymlinksInPath().path + "-external") }
    }

    var exists: Bool { folder.map { FileManager.default.fileExists(atPath: $0.path) } ?? false }

    /// Where a store that syncs keeps the files of deleted rows, under their old names.
    var deletedFolder: URL? { folder?.appending(path: "deleted") }

    var mark: Mark { (created.count, obsolete.count) }

    /// What the column holds for a value: the name of a new file, or the value itself if it needs none.
    func store(_ value: SQLValue) throws -> SQLValue {
        guard let folder, let data = value.blob, !data.isEmpty else { return value }
        return try create(in: folder) { try $1.openFile(at: $0).write(contentsOf: data) }
    }

    /// What the column holds for a file's contents. A file never changes, so the two can share their bytes.
    func adopt(_ file: URL) throws -> SQLValue {
        guard let folder else { return .blob(try Data(contentsOf: file)) }
        return try create(in: folder) {
            if link(file.path, $0.path) != 0 { try FileManager.default.copyItem(at: file, to: $0) }
            try $1.apply(to: $0)
        }
    }

    private func create(in folder: URL, _ write: (URL, FilePermissions) throws -> Void) throws -> SQLValue {
        let url: URL = folder.appending(path: UUID().uuidString)
        created.append(url)
        do {
            let permissions = FilePermissions(following: storeURL)
            try permissions.createFolder(at: folder)
            try write(url, permissions)
            try Self.synchronize(url)
        } catch {
            throw StoreError(file: url, error)
        }
        return .text(url.lastPathComponent)
    }

    /// Copies another store's files, durably and under their names. Returns false if some of them are missing.
    func copy(_ names: Set<String>, from source: ExternalFiles) throws -> Bool {
        guard let folder, !names.isEmpty else { return true }
        let permissions = FilePermissions(following: storeURL)
        try permissions.createFolder(at: folder)
        var isWhole: Bool = true
        for name in names {
            guard let original = source.url(for: .text(name)), let copy = url(for: .text(name)) else {
                continue
            }
            // One from an earlier try may be cut short.
            unlink(copy.path)
            do {
                try FileManager.default.copyItem(at: original, to: copy)
            } catch  where !FileManager.default.fileExists(atPath: original.path) {
                isWhole = false
                continue
            }
            try permissions.apply(to: copy)
            try Self.synchronize(copy)
        }
        try Self.synchronize(folder)
        try Self.synchronize(folder.deletingLastPathComponent())
        return isWhole
    }

    /// The value that a column stands for.
    func contents(of column: SQLValue) throws -> SQLValue {
        guard let url = url(for: column) else { return column }
        do {
            return .blob(try Data(contentsOf: url))
        } catch {
            throw StoreError(file: url, error)
        }
    }

    /// Gives a column's file a second name, in ``deletedFolder``.
    func keep(_ column: SQLValue) throws {
        guard let file = url(for: column), let deletedFolder,
            FileManager.default.fileExists(atPath: file.path)
        else { return }
        let kept: URL = deletedFolder.appending(path: file.lastPathComponent)
        do {
            try FilePermissions(following: storeURL).createFolder(at: deletedFolder)
            guard link(file.path, kept.path) != 0, errno != EEXIST else { return }
            try FileManager.default.copyItem(at: file, to: kept)
        } catch {
            throw StoreError(file: kept, error)
        }
    }

    /// Removes a column's file when the transaction commits.
    func discard(_ column: SQLValue) {
        if let url = url(for: column) { obsolete.append(url) }
    }

    /// Removes the files that no row names, when the transaction commits.
    func removeAll(except names: Set<String>) {
        guard let folder, let all = try? FileManager.default.contentsOfDirectory(atPath: folder.path) else {
            return
        }
        for name in all where !names.contains(name) { discard(.text(name)) }
    }

    /// Makes the names of new files durable.
    func flush() throws {
        guard let folder, !created.isEmpty else { return }
        do {
            try Self.synchronize(folder)
            try Self.synchronize(folder.deletingLastPathComponent())
        } catch {
            throw StoreError(file: folder, error)
        }
    }

    func didCommit() {
        for url in obsolete { try? FileManager.default.removeItem(at: url) }
        created = []
        obsolete = []
    }

    func rollBack(to mark: Mark) {
        for url in created[mark.created...] { try? FileManager.default.removeItem(at: url) }
        created.removeSubrange(mark.created...)
        obsolete.removeSubrange(mark.obsolete...)
    }

    /// Only a name of our own making leads to a file, so a damaged row cannot reach outside the folder.
    func url(for column: SQLValue) -> URL? {
        column.text.flatMap { UUID(uuidString: $0) == nil ? nil : folder?.appending(path: $0) }
    }

    static func synchronize(_ url: URL) throws {
        let descriptor: Int32 = open(url.path, O_RDONLY | O_CLOEXEC)
        defer { if descriptor >= 0 { close(descriptor) } }
        guard descriptor >= 0, fsync(descriptor) == 0 else { throw POSIXError.last }
    }
}
