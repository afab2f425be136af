import Foundation
import FoundationNetworking

/// The baseline for live sync: plain requests to a database of its own, with documents of a record's size.
struct RawCouchDB: Sendable {
    private let url: URL
    private let session: URLSession

    init(_ url: URL) async throws {
        let configuration: URLSessionConfiguration = .ephemeral
        configuration.httpMaximumConnectionsPerHost = 1_024
        self.url = url
        self.session = URLSession(configuration: configuration)
        _ = try await send("PUT", "")
    }

    /// The seconds from the start of a write until a long poll that was waiting has brought it.
    func timeWriteAndLongPoll() async throws -> Double {
        async let poll: (count: Int, end: String) = longPoll(since: "now")
        try await Task.sleep(for: .milliseconds(60))
        let start: ContinuousClock.Instant = .now
        try await write(1)
        try check(await poll.count == 1, "a raw long poll")
        return start.duration(to: .now) / .seconds(1)
    }

    /// The seconds until each of some clients has written two documents a round, and has read everyone's.
    func timeCrowd(of count: Int, rounds: Int) async throws -> Double {
        let start: ContinuousClock.Instant = .now
        try await withThrowingTaskGroup(of: Void.self) { group in
            for _ in 0..<count {
                group.addTask { for _ in 0..<rounds { try await write(2) } }
                group.addTask {
                    var seen: (count: Int, end: String) = (0, "0")
                    while seen.count < 2 * count * rounds {
                        let page: (count: Int, end: String) = try await longPoll(since: seen.end)
                        seen = (seen.count + page.count, page.end)
                    }
                }
            }
            try await group.waitForAll()
        }
        return start.duration(to: .now) / .seconds(1)
    }

    private func write(_ count: Int) async throws {
        let document: [String: String] = ["text": String(repeating: "x", count: 300)]
        _ = try await send("POST", "/_bulk_docs", ["docs": Array(repeating: document, count: count)])
    }

    private func longPoll(since: String) async throws -> (count: Int, end: String) {
        let reply: [String: Any]? =
            try await send("GET", "/_changes?feed=longpoll&include_docs=true&limit=400&since=\(since)")
            as? [String: Any]
        guard let results = reply?["results"] as? [Any], let end = reply?["last_seq"] as? String else {
            throw WrongResult(what: "a raw long poll")
        }
        return (results.count, end)
    }

    private func send(_ method: String, _ path: String, _ body: Any? = nil) async throws -> Any {
        var request = URLRequest(url: URL(string: url.absoluteString + path) ?? url)
        request.httpMethod = method
        request.httpBody = try body.map { try JSONSerialization.data(withJSONObject: $0) }
        request.setValue("application/json", forHTTPHeaderField: "Content-Type")
        let login: String = Data("\(url.user ?? ""):\(url.password ?? "")".utf8).base64EncodedString()
        request.setValue("Basic \(login)", forHTTPHeaderField: "Authorization")
        return try JSONSerialization.jsonObject(with: try await session.data(for: request).0)
    }
}
