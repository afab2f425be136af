import Foundation

/// The `-wal` file of a database, read as <https://sqlite.org/fileformat2.html#walformat> describes it.
///
/// SQLite takes the first frame that fails its checksum for the log's end, and drops the rest without a word. That is
/// right for the one transaction that a crash cut short. But each commit is flushed before the next starts, so if
/// a whole transaction carries on from the checksum of a broken one, the broken one was once whole too.
package struct WriteAheadLog {
    private struct Break: Equatable {
        let header: Data
        /// How many bytes of the file come before the first bad frame.
        let offset: Int
    }

    private static let headerSize: Int = 32
    private static let frameHeaderSize: Int = 24

    private let path: String

    package init(ofDatabaseAt url: URL) {
        path = url.absoluteURL.resolvingSymlinksInPath().path + "-wal"
    }

    /// Whether damage hides transactions that were committed. Damage to the last one alone does not show.
    package func hidesCommits() throws -> Bool {
        try offsetOfDamage() != nil
    }

    /// Where the damage that hides commits starts, if there is any.
    func offsetOfDamage() throws -> Int? {
        // A writer that overtakes the reading looks like a break, but not twice in one place.
        guard let found = try findBreak(), try findBreak() == found else { return nil }
        return found.offset
    }

    private func findBreak() throws -> Break? {
        // SQLite holds no lock on this file, so closing it drops none.
        guard let file = FileHandle(forReadingAtPath: path),
            let header = try file.read(upToCount: Self.headerSize),
            header.count == Self.headerSize
        else { return nil }
        let pageSize = Int(header.word(at: 8))
        var sum = Checksum(isBigEndian: header.word(at: 0) & 1 == 1)
        sum.add(header.prefix(24))
        guard header.word(at: 0) | 1 == 0x377F_0683, sum.matches(header, at: 24),
            (512...65_536).contains(pageSize)
        else {
            // The header is flushed before any frame is written.
            return try file.read(upToCount: 1)?.isEmpty == false ? Break(header: header, offset: 0) : nil
        }
        let frameSize: Int = Self.frameHeaderSize + pageSize
        var wholeFrames: Int = 0
        var isBroken: Bool = false
        // Whether every frame has been whole since a commit at the break or after it.
        var followsCommit: Bool = false
        while let frame = try file.read(upToCount: frameSize), frame.count == frameSize {
            // A log is used again from its start, and its salt tells the new frames from the old.
            let isCurrent: Bool = frame[8..<16] == header[16..<24]
            let isCommit: Bool = isCurrent && frame.word(at: 4) != 0
            if isCurrent {
                sum.add(frame.prefix(8))
                sum.add(frame.suffix(pageSize))
            }
            let isWhole: Bool = isCurrent && sum.matches(frame, at: 16)
            sum.first = frame.word(at: 16)
            sum.second = frame.word(at: 20)
            if isWhole && isCommit && followsCommit {
                return Break(header: header, offset: Self.headerSize + wholeFrames * frameSize)
            }
            isBroken = isBroken || !isWhole
            if !isBroken { wholeFrames += 1 }
            followsCommit = isBroken && (isCommit || (followsCommit && isWhole))
        }
        return nil
    }
}

/// The running checksum of a log.
private struct Checksum {
    let isBigEndian: Bool
    var first: UInt32 = 0
    var second: UInt32 = 0

    mutating func add(_ data: Data) {
        data.withUnsafeBytes { bytes in
            var offset: Int = 0
            while offset + 8 <= bytes.count {
                let pair: (UInt32, UInt32) = bytes.loadUnaligned(
                    fromByteOffset: offset, as: (UInt32, UInt32).self)
                first &+= (isBigEndian ? pair.0.bigEndian : pair.0.littleEndian) &+ second
                second &+= (isBigEndian ? pair.1.bigEndian : pair.1.littleEndian) &+ first
                offset += 8
            }
        }
    }

    func matches(_ data: Data, at offset: Int) -> Bool {
        first == data.word(at: offset) && second == data.word(at: offset + 4)
    }
}

extension Data {
    fileprivate func word(at offset: Int) -> UInt32 {
        withUnsafeBytes { UInt32(bigEndian: $0.loadUnaligned(fromByteOffset: offset, as: UInt32.self)) }
    }
}
