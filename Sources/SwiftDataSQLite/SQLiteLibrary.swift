import SwiftDataShims

/// What a build of SQLite can do.
package struct SQLiteLibrary: Sendable {
    /// `DROP COLUMN` and `RETURNING` came with 3.35.0, and `DROP COLUMN` could damage a file until 3.35.5.
    private static let leastVersion: Int32 = 3_035_005

    package static let linked = SQLiteLibrary(
        version: sqlite3_libversion_number(),
        hasJSON: (try? Connection(path: nil).run("SELECT value FROM json_each('[]')")) != nil)

    private let version: Int32
    private let hasJSON: Bool

    package init(version: Int32, hasJSON: Bool) {
        self.version = version
        self.hasJSON = hasJSON
    }

    /// Why no store can be opened with this build, as the end of a sentence.
    package var problem: String? {
        let number: String = "\(version / 1_000_000).\(version / 1_000 % 1_000).\(version % 1_000)"
        if version < Self.leastVersion { return "SQLite 3.35.5 or later is needed, and this is \(number)" }
        return hasJSON ? nil : "this SQLite \(number) lacks json_each; install a build that has JSON enabled"
    }
}
