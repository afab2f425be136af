import Foundation
import RowStore
import SwiftDataSQLite

/// A large value on its way down, in a folder beside the store. It gets its final name only once it is whole.
struct IncomingValue {
    let value: LargeValue
    private let folder: URL
    private let storeURL: URL?

    /// The whole value.
    var file: URL { folder.appending(path: value.digest) }
    private var part: URL { file.appendingPathExtension("part") }

    init(_ value: LargeValue, for store: Store) {
        self.value = value
        folder = store.incomingFolder
        storeURL = store.url
    }

    /// Removes what was downloaded of all but some values.
    static func removeAll(of store: Store, except kept: [LargeValue]) {
        let folder: URL = store.incomingFolder
        guard let names = try? FileManager.default.contentsOfDirectory(atPath: folder.path) else { return }
        let digests = Set<Substring>(kept.map { $0.digest[...] })
        for name in names where !digests.contains(name.prefix(64)) {
            try? FileManager.default.removeItem(at: folder.appending(path: name))
        }
        rmdir(folder.path)
    }

    /// Downloads the pieces that an earlier try did not, and returns why the value is not whole, or `nil` if it is.
    nonisolated(nonsending) func download(from server: any LargeValueServer, didMove: (Int) -> Void)
        async throws -> ValueFault?
    {
        guard !FileManager.default.fileExists(atPath: file.path) else { return nil }
        let permissions = FilePermissions(following: storeURL)
        try permissions.createFolder(at: folder)
        let handle: FileHandle = try permissions.openFile(at: part)
        // A piece that was cut short is fetched again.
        for index in min(
            Int(try handle.seekToEnd()) / LargeValue.pieceSize, value.pieceCount)..<value.pieceCount
        {
            try Task.checkCancellation()
            let range: Range<Int> = value.range(ofPiece: index)
            guard let piece = try await server.piece(at: index, of: value) else { return .lost }
            guard piece.count == range.count else { return .damaged }
            try handle.seek(toOffset: UInt64(range.lowerBound))
            try handle.write(contentsOf: piece)
            didMove(piece.count)
        }
        // Another process may have finished the same file meanwhile.
        guard let digest = try? Digest.of(file: part) else { return nil }
        guard digest == value.digest else {
            try? FileManager.default.removeItem(at: part)
            return .damaged
        }
        try handle.synchronize()
        rename(part.path, file.path)
        return nil
    }
}
