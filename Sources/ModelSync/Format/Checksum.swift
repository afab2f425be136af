import RowStore
import SyncMerge

/// A quick hash that shows damage.
struct Checksum {
    private(set) var value: UInt64 = FNV.empty

    /// In hexadecimal.
    var text: String { String(value, radix: 16) }

    init(_ text: String = "") {
        add(text)
    }

    /// The sum of the hashes of a record's parts, so neither their order nor a server's spelling of them matters.
    init(of record: Record) {
        add(record.type)
        add(record.existence.stamp)
        if record.existence.spared != .zero { add(record.existence.spared) }
        add(numbers: (record.existence.isDeleted ? 1 : 0, record.hasValues ? 1 : 0, 0, 0))
        for (name, cell) in record.cells {
            var part = Checksum(name)
            part.add(cell.value)
            part.add(cell.stamp)
            if cell.tie != .zero { part.add(cell.tie) }
            if let mark = cell.mark {
                for text in [mark.parent, mark.markedLink?.field, mark.through?.field] {
                    part.add(text ?? "")
                }
                for stamp in [mark.stamp, mark.parentMark, mark.markedLink?.stamp, mark.through?.stamp] {
                    part.add(stamp ?? .zero)
                }
            }
            value &+= part.value
        }
    }

    /// A ``Stamp/salt`` for some values.
    static func salt(of values: [Value]) -> Int64 {
        var sum = Checksum()
        for value in values { sum.add(value) }
        return Int64((sum.value ^ sum.value >> 32) & 0xffff_ffff)
    }

    mutating func add(_ text: String) {
        value = FNV.hash(text, after: value)
    }

    private mutating func add(_ field: Value) {
        switch field {
        case .null: break
        case .data(let text): add(text)
        case .link(let name):
            add("l:")
            add(name)
        }
    }

    private mutating func add(_ stamp: Stamp) {
        add(numbers: (stamp.time, stamp.version, stamp.step, stamp.salt))
    }

    private mutating func add(numbers: (Int64, Int64, Int64, Int64)) {
        let bytes = (
            numbers.0.littleEndian, numbers.1.littleEndian, numbers.2.littleEndian, numbers.3.littleEndian
        )
        value = withUnsafeBytes(of: bytes) { [value] in FNV.hash($0, after: value) }
    }
}
