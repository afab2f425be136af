import SwiftDataSQLite

/// A condition that a column is one of some rows. Its arguments count from `?1`.
///
/// SQLite builds an index of a list, and then seeks each of its rows. Rows that were saved together have
/// neighbouring identifiers, and stepping through their range is several times quicker. So 1 to 500 without 7
/// becomes "from 1 to 500, and not in [7]".
struct RowTest {
    /// Fewer rows are always listed.
    private static let leastRange: Int = 32

    let sql: String
    let arguments: [SQLValue]

    /// Tests a column that names each row at most once, so that passing over a gap in the range costs little.
    init(id column: String = Table.id, among rows: [Int64]) {
        self.init(column, among: rows, allowsGaps: true)
    }

    /// Tests a column in which any number of rows may name one that is in a gap.
    init(link column: String, among rows: [Int64]) {
        self.init(column, among: rows, allowsGaps: false)
    }

    private init(_ column: String, among rows: [Int64], allowsGaps: Bool) {
        if rows.count == 1 {
            sql = "\(column) = ?1"
            arguments = [.integer(rows[0])]
        } else if let (range, gaps) = Self.range(of: rows), allowsGaps || gaps.isEmpty {
            let rest: String = gaps.isEmpty ? "" : " AND \(column) NOT IN (SELECT value FROM json_each(?3))"
            sql = "\(column) >= ?1 AND \(column) <= ?2" + rest
            arguments = [.integer(range.lowerBound), .integer(range.upperBound), .ids(gaps)]
        } else {
            sql = "\(column) IN \(SQLValue.idsArgument)"
            arguments = [.ids(rows)]
        }
    }

    /// The range of some rows and the others in it, if they fill at least half of it.
    private static func range(of rows: [Int64]) -> (ClosedRange<Int64>, gaps: [Int64])? {
        guard rows.count >= leastRange, let first = rows.min(), let last = rows.max(), first >= 0,
            last - first < 2 * rows.count
        else { return nil }
        var isWanted: [Bool] = Array(repeating: false, count: Int(last - first) + 1)
        for row in rows { isWanted[Int(row - first)] = true }
        let gaps: [Int64] = isWanted.indices.filter { !isWanted[$0] }.map { first + Int64($0) }
        return 2 * gaps.count <= isWanted.count ? (first...last, gaps) : nil
    }
}
