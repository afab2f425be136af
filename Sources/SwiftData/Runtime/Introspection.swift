import Foundation

/// Questions that Swift has no supported way to ask.
///
/// This folder has all that leans on Swift's runtime. It is the first thing to check on a new toolchain.
enum Introspection {
    private final class Probe {}

    /// The first word of a type's metadata is its kind, by Swift's ABI.
    static func isEnum(_ type: Any.Type) -> Bool {
        unsafeBitCast(type, to: UnsafePointer<Int>.self).pointee == 0x201
    }

    /// Whether a key path that was put together by appending is the one that a literal spells.
    ///
    /// An optional chain that was appended never equals the literal one, but it does hash the same.
    static func isSame(_ appended: AnyKeyPath, as literal: AnyKeyPath) -> Bool {
        appended.hashValue == literal.hashValue
    }

    /// For each object, how many strong references it had before this call.
    static func referenceCounts(of objects: some Collection<AnyObject>) -> [Int32] {
        var counts: [Int32] = []
        counts.reserveCapacity(objects.count)
        var rest = objects.makeIterator()
        while counts.count < objects.count {
            // The probe shows how many references the array and the counting itself make.
            var some: [AnyObject] = [Probe()]
            while some.count < 1_024, let object = rest.next() { some.append(object) }
            let found: [Int32] = some.map { Int32(clamping: _getRetainCount($0)) }
            counts += found.dropFirst().map { $0 - found[0] }
        }
        return counts
    }

    /// How many objects at the start, and how many more at the end, two arrays have in common.
    ///
    /// An array of objects is an array of pointers, so one `memcmp` recognises an append.
    static func commonEnds<Object: AnyObject>(of lhs: [AnyObject], _ rhs: [Object]) -> (
        prefix: Int, suffix: Int
    ) {
        let count: Int = min(lhs.count, rhs.count)
        return lhs.withUnsafeBytes { oldBytes in
            rhs.withUnsafeBytes { newBytes in
                let old: UnsafeBufferPointer<Int> = oldBytes.assumingMemoryBound(to: Int.self)
                let new: UnsafeBufferPointer<Int> = newBytes.assumingMemoryBound(to: Int.self)
                guard let oldStart = old.baseAddress, let newStart = new.baseAddress, oldStart != newStart,
                    memcmp(oldStart, newStart, count * MemoryLayout<Int>.size) != 0
                else { return (count, 0) }
                let prefix: Int = (0..<count).first { old[$0] != new[$0] } ?? count
                let suffix: Int? = (0..<count - prefix).first {
                    old[old.count - 1 - $0] != new[new.count - 1 - $0]
                }
                return (prefix, suffix ?? count - prefix)
            }
        }
    }
}
