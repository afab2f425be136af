import Foundation
import StoreContract
import SwiftDataSQLite

/// The identity of a store, in a form that many objects can point to.
package final class StoreIdentity: Sendable {
    package let text: String

    init(_ text: String) {
        self.text = text
    }
}

/// One open SQLite database, with the files beside it. Any thread can read it.
///
/// It is written through ``CommitFeed/write(to:author:historyAuthor:_:)`` alone.
package final class Store: @unchecked Sendable {
    /// The application ID spells "SwDa".
    private static let format = FileFormat(
        name: "SwiftData store", applicationID: 0x5377_4461, version: 1)

    package let identity: StoreIdentity
    package let feed: CommitFeed
    /// The file, or `nil` for a store in memory.
    package let url: URL?
    package let isReadOnly: Bool
    package let history: HistoryLog
    let connections: ConnectionPool
    let files: ExternalFiles

    // These three change only while the store is being opened.
    package internal(set) var isMigrating: Bool = false
    /// Whether a custom migration stage is running, and is still to fill required values.
    package var allowsMissingValues: Bool = false
    var textIndexes: [TextIndex] = []

    /// A test that scripts who notices another process's commit turns this off, before anything observes.
    package var isWatchable: Bool = true

    /// Guarded as the idle writer is.
    private var dataVersion: Int64?
    private let watch = Locked<OutsideWatch?>(nil)
    let currentView = Locked(StoreView.empty)

    package convenience init(url: URL?, isReadOnly: Bool, makesNoFiles: Bool = false, feed: CommitFeed) throws
    {
        let writer: Connection = try Self.format.open(url, isReadOnly: isReadOnly, makesNoFiles: makesNoFiles)
        {
            try $0.run(#"CREATE TABLE "$metadata" (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"#)
            if url != nil { try $0.run(HistoryTable.definition) }
            try $0.setMetadata("identity", to: UUID().uuidString)
        }
        self.init(
            writer, identity: try writer.metadata("identity") ?? "", url: url, isReadOnly: isReadOnly,
            feed: feed)
    }

    /// Opens a copy of another store, which is in memory. It gets an identity of its own.
    package convenience init(copy: Connection, feed: CommitFeed) throws {
        self.init(copy, identity: UUID().uuidString, url: nil, isReadOnly: false, feed: feed)
    }

    private init(_ writer: Connection, identity text: String, url: URL?, isReadOnly: Bool, feed: CommitFeed) {
        self.url = url
        self.isReadOnly = isReadOnly && url != nil
        self.feed = feed
        files = ExternalFiles(besideStoreAt: url)
        identity = StoreIdentity(text)
        history = HistoryLog(of: identity, isInMemory: url == nil)
        connections = ConnectionPool(writer: writer)
    }

    /// The connections that are open: the writer, and up to four readers.
    package var connectionCount: Int { 1 + connections.readerCount }

    /// Reports the text of each statement from now on. It is for tests and benchmarks.
    package func trace(_ report: (@Sendable (String) -> Void)?) {
        connections.setTrace(report)
    }

    package func read<Result>(_ body: (RowReader) throws -> Result) throws -> Result {
        try connections.read { try body(RowReader(connection: $0, store: self)) }
    }

    /// Tells the feed if another process or container has committed. Throws if it migrated the store.
    package func noticeOutsideCommits() throws {
        guard connections.usesReaders else { return }
        try connections.withIdleWriter(noticeOutsideCommits)
        feed.publishOutsideCommits()
    }

    /// From now on, notices other processes' commits soon after they are made, and publishes them on a queue.
    package func watchOutsideCommits() {
        guard let url, isWatchable else { return }
        watch.withLock { watch in
            guard watch == nil else { return }
            watch = OutsideWatch(log: url.absoluteURL.resolvingSymlinksInPath().path + "-wal") {
                [weak self] in
                // Whatever is wrong with the store, the next fetch or save throws it.
                try? self?.noticeOutsideCommits()
            }
        }
    }

    /// Only the writer can tell: to every other connection, this process's own commits are outside ones too.
    func noticeOutsideCommits(through writer: Connection) throws {
        guard connections.usesReaders else { return }
        let version: Int64 = try writer.dataVersion()
        guard version != dataVersion else { return }
        try followLayout(through: writer)
        switch try history.catchUp(through: writer, catalog, isFirstLook: dataVersion == nil) {
        case .commits(let commits): for commit in commits { feed.deliverOutside(commit) }
        case .unknown: feed.deliverOutside(nil)
        }
        dataVersion = version
    }
}

extension Connection {
    func metadata(_ key: String) throws -> String? {
        try value(#"SELECT value FROM "$metadata" WHERE key = ?1"#, [.text(key)]).text
    }

    func setMetadata(_ key: String, to value: String) throws {
        try run(#"INSERT OR REPLACE INTO "$metadata" VALUES (?1, ?2)"#, [.text(key), .text(value)])
    }
}
