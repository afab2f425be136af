import Foundation

/// A list of row identifiers whose memory does not grow with it: all but the last few are in a temporary file.
package final class RowIDList {
    private static let bufferLimit: Int = 16_384
    private static let stride: Int = MemoryLayout<Int64>.stride

    private var file: FileHandle?
    private var writtenCount: Int = 0
    private var buffer: [Int64] = []

    package init() {}

    package var count: Int { writtenCount + buffer.count }

    package func append(_ row: Int64) throws {
        buffer.append(row)
        guard buffer.count == Self.bufferLimit else { return }
        try naming {
            let file: FileHandle = try self.file ?? Self.makeFile()
            self.file = file
            try file.seekToEnd()
            try buffer.withUnsafeBytes(file.write(contentsOf:))
        }
        writtenCount += buffer.count
        buffer.removeAll(keepingCapacity: true)
    }

    package func rows(_ range: Range<Int>) throws -> [Int64] {
        let written: Range<Int> = range.clamped(to: 0..<writtenCount)
        let recent: Range<Int> = range.clamped(to: writtenCount..<count)
        var rows: [Int64] = Array(repeating: 0, count: written.count)
        if let file, !written.isEmpty {
            try naming {
                try file.seek(toOffset: UInt64(written.lowerBound * Self.stride))
                let data: Data? = try file.read(upToCount: written.count * Self.stride)
                rows.withUnsafeMutableBytes { $0.copyBytes(from: data ?? Data()) }
            }
        }
        return rows + buffer[recent.lowerBound - writtenCount..<recent.upperBound - writtenCount]
    }

    /// A file with no name, which is gone as soon as it is closed.
    private static func makeFile() throws -> FileHandle {
        var path: [CChar] = Array(
            FileManager.default.temporaryDirectory.appending(path: "rows-XXXXXX").path.utf8CString)
        let descriptor: Int32 = mkstemp(&path)
        guard descriptor >= 0 else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
        unlink(path)
        return FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    }

    private func naming(_ body: () throws -> Void) throws {
        do {
            try body()
        } catch {
            throw StoreError(file: FileManager.default.temporaryDirectory, error)
        }
    }
}
