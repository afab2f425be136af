import Foundation
import RowStore
import SwiftDataSQLite

/// Tells those who wait on an embedded server that something was uploaded.
///
/// Other processes watch a small file beside the server's. SQLite's log would not do: it is written before the
/// commit can be seen.
struct ServerSignal {
    struct Listener {
        let hearsAllProcesses: Bool
        fileprivate let signals: AsyncStream<Void>
        fileprivate let subscription: FileEvents.Subscription?

        func wait(atMost limit: Duration) async throws {
            try await withThrowingTaskGroup(of: Void.self) { [signals] group in
                group.addTask { for await _ in signals { return } }
                group.addTask { try await Task.sleep(for: limit) }
                try await group.next()
                group.cancelAll()
            }
            withExtendedLifetime(subscription) {}
            try Task.checkCancellation()
        }
    }

    private let server: URL?
    private let path: String?
    private let broadcast = Broadcast<Void>()

    init(beside file: URL?) {
        server = file
        path = file.map { $0.absoluteURL.resolvingSymlinksInPath().path + "-signal" }
    }

    func send() {
        broadcast.send(())
        // The file exists only once someone has listened.
        guard let path, let handle = FileHandle(forWritingAtPath: path) else { return }
        try? handle.write(contentsOf: [0])
        try? handle.close()
    }

    /// Hears of each signal from now on.
    func listen() -> Listener {
        let signals: AsyncStream<Void> = broadcast.stream(.bufferingNewest(1))
        guard let path else { return Listener(hearsAllProcesses: true, signals: signals, subscription: nil) }
        _ = try? FilePermissions(following: server).openFile(at: URL(fileURLWithPath: path))
        let subscription: FileEvents.Subscription? = FileEvents.shared.subscribe(toWritesOf: path) {
            [broadcast] in broadcast.send(())
        }
        return Listener(hearsAllProcesses: subscription != nil, signals: signals, subscription: subscription)
    }
}
