import Foundation
import SwiftDataSQLite

/// Looks for damage in a whole store. It only reads.
///
/// It goes by the layout that the store records, so it can check one that awaits a migration.
package struct StoreCheck {
    package struct Findings {
        /// The store's identity, if that could be read.
        package let identity: String?
        package let damage: [Damage]
    }

    private let rules: ModelRules
    private let limit: Int

    package init(rules: ModelRules, limit: Int) {
        self.rules = rules
        self.limit = limit
    }

    /// Checks a file through a new connection, since an open one could answer from its cache of pages.
    package func run(onFileAt url: URL) throws -> Findings {
        // SQLite removes the log that it finds beside an empty file, even if it is only to read.
        var status = stat()
        if stat(url.absoluteURL.path, &status) == 0 && status.st_size == 0 {
            return Findings(identity: nil, damage: [Damage(reason: "its file is empty")])
        }
        let reason: String
        do {
            return try run(on: Store(url: url, isReadOnly: true, feed: CommitFeed()))
        } catch let error as FileFormat.Refusal where error.isDamage {
            reason = error.description
        } catch let error as SQLiteError where error.isDamage {
            reason = "it cannot be opened (\(error))"
        }
        return Findings(identity: nil, damage: [Damage(reason: reason)])
    }

    package func run(on store: Store) throws -> Findings {
        let list = DamageList(limit: limit)
        do {
            if let url = store.url, try WriteAheadLog(ofDatabaseAt: url).hidesCommits() {
                try list.add(
                    "its -wal file is damaged, and SQLite drops the saves that come after the damage")
            }
            try store.read { reader in
                var entities: [EntityCheck] = []
                try reader.atOneMoment {
                    try list.attempt("some of its pages") {
                        try reader.connection.forEachStructuralFault(limit: limit) {
                            try list.add("SQLite reports \"\($0)\"")
                        }
                    }
                    try list.attempt("its record of its schema") {
                        guard let layout = try recordedLayout(reader, list) else { return }
                        entities = layout.entities.map {
                            EntityCheck(entity: $0, layout: layout, rules: rules, reader: reader, list: list)
                        }
                    }
                    for entity in entities { try entity.checkRows() }
                    try list.attempt("its history") { try checkHistory(reader, list) }
                }
                for entity in entities { try entity.checkFiles() }
            }
        } catch is DamageList.Full {}
        return Findings(identity: store.identity.text, damage: list.all)
    }

    private func recordedLayout(_ reader: RowReader, _ list: DamageList) throws -> StoreLayout? {
        let connection: Connection = reader.connection
        if UUID(uuidString: reader.store.identity.text) == nil {
            try list.add("its record of its identity is damaged")
        }
        guard let text = try connection.metadata("layout") else {
            // A new store gets its layout and its models' tables together, in its second transaction.
            let sql: String =
                "SELECT 1 FROM sqlite_master WHERE name NOT IN ('$metadata', '$history') LIMIT 1"
            if try !connection.value(sql).isNull { try list.add("its record of its schema is missing") }
            return nil
        }
        if try connection.metadata("version")?.split(separator: ".").compactMap({ Int($0) }).count != 3 {
            try list.add("its record of its version is damaged")
        }
        let layout: StoreLayout? = try? RecordedLayout(text: text, version: nil).layout
        if layout == nil { try list.add("its record of its schema is damaged") }
        return layout
    }

    private func checkHistory(_ reader: RowReader, _ list: DamageList) throws {
        do {
            try reader.forEachHistoryEntry(after: 0) { _ in true }
        } catch let error as StoreError {
            try list.add(error.description)
        }
    }
}
