import Foundation
import SwiftDataSQLite

/// Makes a new store from another, which a process may be writing, and leaves that one as it is.
///
/// The copy has the original's identity, history and state of sync, so identifiers, tokens and unsent changes hold.
/// Its file gets its name last, so a crash leaves a whole copy or none.
package struct StoreCopy {
    private let url: URL
    private let permissions = FilePermissions(following: nil)

    private var draft: URL { URL(fileURLWithPath: url.path + "-copy") }

    package init(at url: URL) {
        self.url = url
    }

    /// Makes the store's folder, and runs `body` while no other thread or process does so for that folder.
    package func withLock<Result>(_ body: (StoreCopy) throws -> Result) throws -> Result {
        let folder: URL = url.deletingLastPathComponent()
        try permissions.createFolder(at: folder)
        let descriptor: Int32 = open(folder.path, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw POSIXError.last }
        defer { close(descriptor) }
        while flock(descriptor, LOCK_EX) != 0 {
            guard errno == EINTR else { throw POSIXError.last }
        }
        // A child that is being started shares the descriptor, so closing it may not be enough.
        defer { flock(descriptor, LOCK_UN) }
        return try body(self)
    }

    /// Call it under the lock, when there is no store at the URL.
    package func make(from source: Store) throws {
        defer { removeDatabase(at: draft) }
        guard try Connection.retry(until: { try makeDraft(from: source) }) else {
            throw StoreError("another process has kept changing its external data for ten minutes")
        }
        // The log of a store that was deleted would be taken for the copy's.
        removeDatabase(at: url)
        guard rename(draft.path, url.path) == 0 else { throw POSIXError.last }
        try ExternalFiles.synchronize(url.deletingLastPathComponent())
    }

    /// Returns false if a save has removed one of the files meanwhile.
    private func makeDraft(from source: Store) throws -> Bool {
        removeDatabase(at: draft)
        try FilePermissions.createDatabase(at: draft)
        let copy = try Connection(path: draft.path)
        let version: Int64 = try source.connections.read { original in
            let version: Int64 = try original.dataVersion()
            try original.copy(to: copy)
            return version
        }
        let layout = try RecordedLayout(text: copy.metadata("layout") ?? "", version: nil).layout
        let names: Set<String> = try copy.externalFileNames(of: layout)
        if try ExternalFiles(besideStoreAt: url).copy(names, from: source.files) { return true }
        // With no save to explain it, the file was lost before, and the rest is worth having.
        return try source.connections.read { try $0.dataVersion() } == version
    }

    private func removeDatabase(at url: URL) {
        for suffix in ["", "-journal", "-wal", "-shm"] { unlink(url.path + suffix) }
    }
}

extension Store {
    /// Opens a store to be copied. Returns `nil` if the file is empty, or is a database of another kind.
    package static func source(at url: URL) throws -> Store? {
        guard try url.resolvingSymlinksInPath().resourceValues(forKeys: [.fileSizeKey]).fileSize != 0 else {
            return nil
        }
        do {
            return try Store(url: url, isReadOnly: true, makesNoFiles: true, feed: CommitFeed())
        } catch let refusal as FileFormat.Refusal where refusal.isForeign {
            return nil
        }
    }
}
