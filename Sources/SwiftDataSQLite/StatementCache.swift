/// A connection's prepared statements, by their text.
///
/// Hashing all of a text can take longer than running its statement. So a bucket is chosen by the length and two bytes.
struct StatementCache {
    private static let limit: Int = 256
    private static let bucketCount: Int = 509

    private var buckets: [[(sql: String, statement: Statement)]] = Array(repeating: [], count: bucketCount)
    private var count: Int = 0

    /// A statement that is not running.
    func idleStatement(_ sql: String) -> Statement? {
        let bucket: [(sql: String, statement: Statement)] = buckets[Self.bucket(of: sql)]
        return bucket.indices.first { bucket[$0].sql == sql && !bucket[$0].statement.isBusy }
            .map { bucket[$0].statement }
    }

    mutating func add(_ statement: Statement, for sql: String) {
        if count >= Self.limit { self = StatementCache() }
        buckets[Self.bucket(of: sql)].append((sql, statement))
        count += 1
    }

    private static func bucket(of sql: String) -> Int {
        var sql: String = sql
        return sql.withUTF8 { bytes in
            guard !bytes.isEmpty else { return 0 }
            return (bytes.count + 31 * Int(bytes[bytes.count / 2]) + 97 * Int(bytes[bytes.count * 3 / 4]))
                % bucketCount
        }
    }
}
