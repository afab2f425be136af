import Foundation
import SwiftDataSQLite

/// Copies a fetched row into a new model's slots. The code that `@Model` generates offers it each of them.
///
/// A fetch spends most of its time here, so the common types have overloads that need no codec. Other
/// types, and values that are out of the ordinary, are left to ``AttributeProperty/load(_:into:)``.
public struct _RowReader {
    private let row: TypedColumns
    /// By property index: the column, or 0 if the property is not to be read here.
    private let columns: UnsafeBufferPointer<Int>
    private var filled: UInt64 = 0

    init(_ row: TypedColumns, columns: UnsafeBufferPointer<Int>) {
        self.row = row
        self.columns = columns
    }

    func hasFilled(_ index: Int) -> Bool {
        filled >> index & 1 == 1
    }

    var filledCount: Int { filled.nonzeroBitCount }

    @inlinable @_disfavoredOverload
    public func read<Value>(_ index: Int, _ slot: inout Value?) {}

    public mutating func read(_ index: Int, _ slot: inout String?) { fill(index, &slot, row.text) }
    public mutating func read(_ index: Int, _ slot: inout Int?) { fill(index, &slot, row.int) }
    public mutating func read(_ index: Int, _ slot: inout Int64?) { fill(index, &slot, row.integer) }
    public mutating func read(_ index: Int, _ slot: inout Double?) { fill(index, &slot, row.real) }
    public mutating func read(_ index: Int, _ slot: inout Bool?) { fill(index, &slot, row.bool) }
    public mutating func read(_ index: Int, _ slot: inout Date?) { fill(index, &slot, row.date) }

    public mutating func read(_ index: Int, _ slot: inout String??) { fill(index, optional: &slot, row.text) }
    public mutating func read(_ index: Int, _ slot: inout Int??) { fill(index, optional: &slot, row.int) }
    public mutating func read(_ index: Int, _ slot: inout Double??) { fill(index, optional: &slot, row.real) }
    public mutating func read(_ index: Int, _ slot: inout Date??) { fill(index, optional: &slot, row.date) }

    @inline(__always)
    private mutating func fill<Value>(_ index: Int, optional slot: inout Value??, _ read: (Int) -> Value?) {
        fill(index, &slot) { [row] in row.isNull(at: $0) ? .some(nil) : read($0).map { .some($0) } }
    }

    @inline(__always)
    private mutating func fill<Value>(_ index: Int, _ slot: inout Value?, _ read: (Int) -> Value?) {
        guard columns[index] != 0, let value = read(columns[index]) else { return }
        slot = value
        filled |= 1 << index
    }
}

extension TypedColumns {
    fileprivate func int(at column: Int) -> Int? {
        integer(at: column).flatMap(Int.init(exactly:))
    }

    fileprivate func bool(at column: Int) -> Bool? {
        integer(at: column).flatMap { Bool(stored: .integer($0)) }
    }

    fileprivate func date(at column: Int) -> Date? {
        real(at: column).map(Date.init(timeIntervalSinceReferenceDate:))
    }
}
