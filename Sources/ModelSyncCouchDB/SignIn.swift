import Foundation
import ModelSync

/// Says who is asking, in the headers of each request.
protocol SignIn: Sendable {
    func headers() async throws -> [String: String]
    /// Takes note of the reply to a request that had those headers. Returns whether others are worth a try.
    func review(_ reply: HTTPExchange.Reply, sentWith headers: [String: String], by client: CouchDBClient)
        async -> Bool
}

/// Signs in with headers that the app supplies, and keeps them until the server refuses them.
actor HeaderSignIn: SignIn {
    private let supply: @Sendable () async throws -> [String: String]
    private var present: [String: String]?
    /// Requests that need headers at the same time share one call.
    private var waiting: [AsyncStream<Void>.Continuation]?

    init(_ supply: @escaping @Sendable () async throws -> [String: String]) {
        self.supply = supply
    }

    func headers() async throws -> [String: String] {
        while waiting != nil {
            let (turn, continuation) = AsyncStream<Void>.makeStream()
            waiting?.append(continuation)
            for await _ in turn {}
            try Task.checkCancellation()
        }
        if let present { return present }
        waiting = []
        defer { for other in waiting.take() ?? [] { other.finish() } }
        // A token that was read from a file ends in a new line.
        let headers: [String: String] = try await supply().mapValues {
            $0.trimmingCharacters(in: .whitespacesAndNewlines)
        }
        for (name, value) in headers
        where name.isEmpty
            || name.utf8.contains(where: { !(33...126).contains($0) || $0 == UInt8(ascii: ":") })
            || value.utf8.contains(where: { $0 < 32 || $0 == 127 })
        {
            throw SyncError(
                .misconfigured,
                "A header for CouchDB has a line break, or another character that HTTP forbids there.")
        }
        present = headers
        return headers
    }

    func review(_ reply: HTTPExchange.Reply, sentWith headers: [String: String], by client: CouchDBClient)
        -> Bool
    {
        if reply.refusesSignIn && present == headers { present = nil }
        return reply.refusesSignIn
    }
}

/// Signs in with a password, and then with CouchDB's cookie too, which spares the server from hashing the password.
///
/// CouchDB looks at the cookie first. The password still goes along: a cookie that has expired would otherwise make the
/// request an anonymous one, whose documents a validation function refuses.
actor PasswordSignIn: SignIn {
    /// Half of the time for which CouchDB accepts a cookie by default. It renews one that is in use.
    private static let cookieLife: Duration = .seconds(300)

    private let user: String
    private let password: String
    private var cookie: String?
    private var renewal: ContinuousClock.Instant = .now

    init(user: String, password: String) {
        self.user = user
        self.password = password
    }

    func headers() -> [String: String] {
        var headers: [String: String] = [
            "Authorization": "Basic " + Data("\(user):\(password)".utf8).base64EncodedString()
        ]
        headers["Cookie"] = cookie
        return headers
    }

    /// It asks for a cookie only once the password has been accepted, so a wrong one counts once towards a lockout.
    func review(_ reply: HTTPExchange.Reply, sentWith headers: [String: String], by client: CouchDBClient)
        async -> Bool
    {
        take(reply.sessionCookie)
        guard reply.isFromCouchDB, (200..<300).contains(reply.status), renewal <= .now else { return false }
        renewal = .now + Self.cookieLife
        let credentials: JSON = ["name": JSON(user), "password": JSON(password)]
        take(await client.startSession(credentials, headers: headers)?.sessionCookie)
        return false
    }

    private func take(_ new: String?) {
        guard let new else { return }
        cookie = new
        renewal = .now + Self.cookieLife
    }
}
