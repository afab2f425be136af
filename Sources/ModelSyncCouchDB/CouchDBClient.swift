import Foundation
import FoundationNetworking
import ModelSync

/// Sends requests to one CouchDB database. Neither the credentials nor a request ever gets into an error.
struct CouchDBClient: Sendable {
    typealias Response = HTTPExchange.Reply

    enum Body {
        case json(JSON)
        case bytes(Data)
    }

    static let retries: Int = 3
    /// The longest pause that a request makes by itself. For a longer one it fails, and says how long to wait.
    static let longestPause: Duration = .seconds(60)
    /// The slowest upload that is not taken for a lost one, in bytes a second.
    private static let slowestUpload: Double = 25_000

    let database: Result<DatabaseAddress, SyncError>
    let signIn: (any SignIn)?
    let timeout: Duration
    /// The silence after which a request is sent a second time.
    let patience: Duration
    let pause: @Sendable (Duration) async throws -> Void

    var address: String { (try? database.get().text) ?? "an unusable address" }

    /// Sends a request, and again after a pause if the failure may pass.
    ///
    /// Sending twice is safe: an upload that was stored the first time comes back as a conflict with itself.
    ///
    /// - Parameter wait: How long the server may take on purpose, on top of the time-out.
    func send(
        _ method: String, _ path: String, query: [(String, String)] = [], body: Body? = nil,
        wait: Duration = .zero
    ) async throws -> Response {
        var request: URLRequest = try request(method, database.get().text + path, query, body)
        request.timeoutInterval = max(1, (timeout + wait) / .seconds(1))
        var backoff = Backoff(longest: Self.longestPause)
        var attempt: Int = 0
        while true {
            var requested: Duration?
            switch try await signedReply(to: request, wait: wait) {
            case .success(let response):
                requested = response.requestedPause
                if !response.mayPass || attempt == Self.retries || requested ?? .zero > Self.longestPause {
                    return response
                }
            case .failure(let error):
                let failure: SyncError = failure(error)
                // A time-out has already kept the caller waiting for as long as it allowed.
                guard failure.kind == .unreachable, error.code != .timedOut, attempt < Self.retries else {
                    throw failure
                }
            }
            try await pause(backoff.next(atLeast: requested))
            attempt += 1
        }
    }

    /// Asks for a cookie, once. Sync works without one, as it must behind a proxy that hides `_session`.
    func startSession(_ credentials: JSON, headers: [String: String]) async -> Response? {
        guard var request = try? request("POST", database.get().root + "/_session", [], .json(credentials))
        else { return nil }
        request.timeoutInterval = max(1, patience * 2 / .seconds(1))
        request.setValue(headers["Authorization"], forHTTPHeaderField: "Authorization")
        return try? await HTTPExchange.perform(request)
    }

    /// The error for a response that was not expected.
    func failure(_ response: Response) -> SyncError {
        let words: [String] = Self.words(ofError: response.json.members)
        let size: [String] = response.isCut ? ["over \(HTTPExchange.replyLimit) bytes"] : []
        let detail: String = (["status \(response.status)"] + words + size).joined(separator: ", ")
        if response.refusesSignIn || response.isForbidden {
            return SyncError(
                .unauthorized,
                "CouchDB at \(address) refused the user name, password or token, or that user's access (\(detail))."
            )
        }
        if (300..<400).contains(response.status) {
            return SyncError(
                .serverFailure,
                "CouchDB at \(address) redirects elsewhere (\(detail)). Use the address that it redirects to."
            )
        }
        var error = SyncError(.serverFailure, "CouchDB at \(address) gave an unexpected answer (\(detail)).")
        error.retryAfter = response.requestedPause
        return error
    }

    static func words(ofError members: [String: JSON]) -> [String] {
        ["error", "reason"].compactMap { members[$0]?.string }.map { String($0.prefix(200)) }
    }

    /// Linux's `URLSession` has no code for a failure of TLS, and only passes on libcurl's words.
    private func failure(_ error: URLError) -> SyncError {
        let cause: String =
            error.code == .timedOut ? "it did not answer within \(timeout)" : error.localizedDescription
        let isLasting: Bool =
            [.badURL, .unsupportedURL].contains(error.code)
            || (error.code == .unknown
                && ["certificate", "wrong version number"].contains(where: cause.contains))
        return isLasting
            ? SyncError(.misconfigured, "No safe connection can be made to CouchDB at \(address): \(cause).")
            : SyncError(.unreachable, "CouchDB at \(address) cannot be reached: \(cause).")
    }

    /// A refused sign-in gets one more try, with new headers.
    private func signedReply(to request: URLRequest, wait: Duration, mayRenew: Bool = true) async throws
        -> Result<Response, URLError>
    {
        var signed: URLRequest = request
        let headers: [String: String] = try await signIn?.headers() ?? [:]
        for (name, value) in headers { signed.setValue(value, forHTTPHeaderField: name) }
        let sending: Duration = .seconds(Double(request.httpBody?.count ?? 0) / Self.slowestUpload)
        let response: Response
        do {
            response = try await HTTPExchange.perform(
                signed, repeatingAfterSilenceOf: patience + wait + sending)
        } catch let error as URLError {
            try Task.checkCancellation()
            return .failure(error)
        }
        guard await signIn?.review(response, sentWith: headers, by: self) == true, mayRenew else {
            return .success(response)
        }
        return try await signedReply(to: request, wait: wait, mayRenew: false)
    }

    private func request(_ method: String, _ address: String, _ query: [(String, String)], _ body: Body?)
        throws -> URLRequest
    {
        let unreserved = CharacterSet(charactersIn: "-._~").union(.alphanumerics)
        let items: [String] = query.map {
            "\($0)=\($1.addingPercentEncoding(withAllowedCharacters: unreserved) ?? "")"
        }
        guard let url = URL(string: address + (items.isEmpty ? "" : "?" + items.joined(separator: "&")))
        else {
            throw SyncError(.misconfigured, "No request can be made of the CouchDB URL \(self.address).")
        }
        var request = URLRequest(url: url)
        request.httpMethod = method
        request.setValue("application/json", forHTTPHeaderField: "Accept")
        request.setValue("application/json", forHTTPHeaderField: "Content-Type")
        switch body {
        case .json(let json):
            request.httpBody = json.text
        case .bytes(let data):
            request.httpBody = data
            request.setValue("application/octet-stream", forHTTPHeaderField: "Content-Type")
            // Without this, curl first asks whether it may send so much, and waits for the answer.
            request.setValue("", forHTTPHeaderField: "Expect")
        case nil:
            break
        }
        return request
    }
}
