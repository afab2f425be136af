import Foundation
import FoundationNetworking
import StoreContract

/// Sends HTTP requests, and collects their replies.
///
/// A redirect or a demand for credentials is the reply: following one would send the credentials to wherever
/// it points. Linux's `URLSession` never finishes a task that declines either, so the task is cancelled.
final class HTTPExchange: NSObject, URLSessionDataDelegate {
    struct Reply {
        let status: Int
        var body = Data()
        /// Whether the reply was longer than ``HTTPExchange/replyLimit``, so that the body is only its start.
        var isCut: Bool = false
        var response: HTTPURLResponse?

        func header(_ name: String) -> String? {
            response?.value(forHTTPHeaderField: name)
        }
    }

    /// The most bytes of a reply that are read: room for the largest record.
    static let replyLimit: Int = 6 << 20

    private static let session: URLSession = {
        let configuration: URLSessionConfiguration = .ephemeral
        configuration.httpShouldSetCookies = false
        configuration.urlCache = nil
        // Each engine that runs keeps a connection waiting.
        configuration.httpMaximumConnectionsPerHost = 1_024
        configuration.urlCredentialStorage = nil
        return URLSession(configuration: configuration, delegate: HTTPExchange(), delegateQueue: nil)
    }()

    private typealias Replies = AsyncThrowingStream<Reply, any Error>

    /// By task. Linux's `URLSession` calls only the session's delegate, never a task's own.
    private static let open = Locked<[Int: (body: Data, replies: Replies.Continuation)]>([:])

    static func perform(_ request: URLRequest) async throws -> Reply {
        try await reply(to: session.dataTask(with: request))
    }

    /// Sends the request a second time if its reply stalls, and takes the first to end. A reply that was lost then costs
    /// one silence, while a server that is only slow still has the whole time-out.
    static func perform(_ request: URLRequest, repeatingAfterSilenceOf silence: Duration) async throws
        -> Reply
    {
        let first: URLSessionDataTask = session.dataTask(with: request)
        return try await withThrowingTaskGroup(of: Reply.self) { group in
            group.addTask { try await reply(to: first) }
            group.addTask {
                var received: Int? = 0
                while true {
                    try await Task.sleep(for: silence)
                    let before: Int? = exchange(
                        &received, with: open.withLock { $0[first.taskIdentifier]?.body.count })
                    if received != nil && received == before { return try await perform(request) }
                }
            }
            defer { group.cancelAll() }
            guard let reply = try await group.next() else { throw CancellationError() }
            return reply
        }
    }

    private static func reply(to task: URLSessionDataTask) async throws -> Reply {
        let replies = Replies { replies in
            open.withLock { $0[task.taskIdentifier] = (Data(), replies) }
        }
        task.resume()
        defer { if open.withLock({ $0.removeValue(forKey: task.taskIdentifier) }) != nil { task.cancel() } }
        for try await reply in replies { return reply }
        throw CancellationError()
    }

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        let full: (body: Data, replies: Replies.Continuation)? = Self.open.withLock { open in
            open[dataTask.taskIdentifier]?.body.append(data)
            let isFull: Bool = open[dataTask.taskIdentifier]?.body.count ?? 0 > Self.replyLimit
            return isFull ? open.removeValue(forKey: dataTask.taskIdentifier) : nil
        }
        guard let full else { return }
        dataTask.cancel()
        full.replies.yield(
            Reply(
                status: (dataTask.response as? HTTPURLResponse)?.statusCode ?? 0, body: full.body, isCut: true
            ))
    }

    func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
        guard let exchange = Self.open.withLock({ $0.removeValue(forKey: task.taskIdentifier) }) else {
            return
        }
        if error == nil {
            let response: HTTPURLResponse? = task.response as? HTTPURLResponse
            exchange.replies.yield(
                Reply(
                    status: response?.statusCode ?? 0, body: exchange.body,
                    response: response))
        }
        exchange.replies.finish(throwing: error)
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
        newRequest request: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        Self.open.withLock { $0[task.taskIdentifier] }?.replies.yield(Reply(status: response.statusCode))
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, didReceive challenge: URLAuthenticationChallenge,
        completionHandler: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
    ) {
        Self.open.withLock { $0[task.taskIdentifier] }?.replies.yield(Reply(status: 401))
    }
}
