import Foundation

/// Questions that Swift has no supported way to ask.
///
/// This folder has all that leans on Swift's runtime. It is the first thing to check on a new toolchain.
///
/// Elsewhere in the module, `@exclusivity(unchecked)` marks properties that every read or insertion goes through, and
/// that are never lent while other code runs. With the checks on, the benchmarks lose a tenth or more.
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

    /// For each object, how many strong references it has outside this array.
    static func referenceCounts(of objects: inout [AnyObject]) -> [Int] {
        // The probe shows how many references the array and the counting itself make.
        objects.append(Probe())
        var counts: [Int] = objects.map { Int(_getRetainCount($0)) }
        objects.removeLast()
        let baseline: Int = counts.removeLast()
        return counts.map { $0 - baseline }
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
