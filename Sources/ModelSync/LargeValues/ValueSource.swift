import Foundation

/// Where a device has the bytes of a large value.
enum ValueSource: Sendable {
    case file(URL)
    /// A store in memory has no files.
    case data(Data)
}

/// Reads a value's pieces. Its file stays open, so a save that removes the file meanwhile takes nothing away.
struct OutgoingValue {
    private let value: LargeValue
    private var file: FileHandle?
    private var data = Data()

    /// Whether the bytes are still the value's.
    var isIntact: Bool {
        (try? file.map(Digest.of) ?? Digest.of(data)) == value.digest
    }

    /// Returns `nil` if the file is gone.
    init?(_ value: LargeValue, from source: ValueSource?) {
        self.value = value
        switch source {
        case nil: return nil
        case .data(let bytes): data = bytes
        case .file(let url):
            guard let handle = try? FileHandle(forReadingFrom: url) else { return nil }
            file = handle
        }
    }

    /// Returns `nil` if the file is too short, or cannot be read.
    func piece(at index: Int) -> Data? {
        let range: Range<Int> = value.range(ofPiece: index)
        guard let file else { return data.subdata(in: range) }
        guard (try? file.seek(toOffset: UInt64(range.lowerBound))) != nil else { return nil }
        return (try? file.read(upToCount: range.count)).flatMap { $0.count == range.count ? $0 : nil }
    }
}
