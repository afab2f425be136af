import Foundation
import ModelSync
import ModelSyncCouchDB
import Synchronization
import Testing
import WorkerSupport

/// Faults that a real CouchDB cannot be made to show on demand.
@Suite struct CouchDBClientTests {
    final class Pauses: Sendable {
        let all = Mutex<[Duration]>([])
    }

    let pauses = Pauses()

    func server(
        _ http: ScriptedHTTPServer, timeout: Duration = .seconds(600), patience: Duration = .seconds(600)
    ) -> CouchDBSyncServer {
        CouchDBSyncServer(
            url: http.url, user: "ada", password: "hunter2\r\nX: y", timeout: timeout, patience: patience
        ) {
            [pauses] pause in
            pauses.all.withLock { $0.append(pause) }
        }
    }

    func failure(_ server: CouchDBSyncServer) async -> SyncError? {
        await #expect(throws: SyncError.self) { try await server.identity() }
    }

    @Test func passingFaultsAreRetriedAfterGrowingPauses() async throws {
        let http = try ScriptedHTTPServer([
            .json(503, ""), .hangUp, .json(429, ""), .json(200, #"{"identity":"x"}"#),
        ])
        #expect(try await server(http).identity() == "x")
        #expect(pauses.all.withLock { $0.count == 3 && $0 == $0.sorted() })
        #expect(!http.requests[0].contains("hunter2"))
    }

    @Test func anUnreachableServerIsNamed() async throws {
        let http = try ScriptedHTTPServer([])
        let error = await failure(server(http))
        #expect(error?.kind == .unreachable)
        #expect(error?.description.contains(http.url.absoluteString) == true)
    }

    @Test func aSilentServerTimesOut() async throws {
        #expect(
            await failure(server(try ScriptedHTTPServer([.silence]), timeout: .seconds(1)))?.description
                .contains("did not answer") == true)
    }

    @Test func aRedirectIsNotFollowed() async throws {
        let elsewhere = try ScriptedHTTPServer([])
        let http = try ScriptedHTTPServer([.json(307, "{}", header: "Location: \(elsewhere.url)\r\n")])
        #expect(await failure(server(http))?.description.contains("redirects") == true)
    }

    @Test func anAnswerThatIsNotCouchDBsIsAnError() async throws {
        #expect(await failure(server(try ScriptedHTTPServer([.json(200, "<html>")])))?.kind == .serverFailure)
    }

    @Test func aChallengeIsARefusal() async throws {
        let http = try ScriptedHTTPServer([
            .json(401, "{}", header: "WWW-Authenticate: Basic realm=\"server\"\r\n")
        ])
        #expect(await failure(server(http))?.kind == .unauthorized)
    }

    @Test func aDocumentOverTheServersLimitIsFoundByHalving() async throws {
        let tooLarge = ScriptedHTTPServer.Reply.json(413, #"{"error":"document_too_large","reason":"a"}"#)
        let http = try ScriptedHTTPServer([
            tooLarge, tooLarge, .json(201, #"[{"ok":true,"id":"b","rev":"1-b"}]"#),
        ])
        let results = try await server(http).upload(
            ["a", "b"].map { SyncRecord(name: $0, revision: nil, body: Data("{}".utf8)) })
        #expect(
            results.map { "\($0)" } == [
                #"rejected(reason: "document_too_large: a")"#, #"accepted(revision: "1-b")"#,
            ])
    }

    @Test(arguments: ["7", "date"]) func retryAfterIsHonoured(header: String) async throws {
        let format = DateFormatter()
        format.locale = Locale(identifier: "en_US_POSIX")
        format.timeZone = .gmt
        format.dateFormat = "EEE, dd MMM yyyy HH:mm:ss 'GMT'"
        let date = Date(timeIntervalSince1970: Date.now.timeIntervalSince1970.rounded() + 50)
        let value = header == "date" ? format.string(from: date) : header
        let http = try ScriptedHTTPServer([
            .json(429, "{}", header: "Retry-After: \(value)\r\n"), .json(200, #"{"identity":"x"}"#),
        ])
        #expect(try await server(http).identity() == "x")
        let least = Duration.seconds(header == "date" ? date.timeIntervalSinceNow : 7)
        #expect(pauses.all.withLock { $0.map { $0 >= least } } == [true])
    }

    @Test func aLongRetryAfterEndsTheSyncAndIsPassedOn() async throws {
        let http = try ScriptedHTTPServer([.json(503, "{}", header: "Retry-After: 3600\r\n")])
        #expect(await failure(server(http))?.retryAfter == .seconds(3600))
        #expect(pauses.all.withLock { $0.isEmpty })
    }

    @Test func pausesDifferBetweenDevices() {
        let pauses = (0..<20).map { _ in
            var backoff = Backoff(longest: .seconds(1))
            return (0..<50).map { _ in backoff.next() }
        }
        #expect(Set(pauses.map(\.first)).count > 10)
        #expect(pauses.joined().allSatisfy { $0 <= .seconds(1) })
    }

    @Test func aDocumentsPassingErrorIsNoRefusal() async throws {
        let rows =
            #"[{"error":"internal_server_error"},{"id":"b","rev":"1-b","accepted":true},{"id":"c","error":"forbidden"}]"#
        let http = try ScriptedHTTPServer([
            .json(500, rows), .json(202, #"[{"ok":true,"id":"a","rev":"1-a"}]"#),
        ])
        let results = try await server(http).upload(
            ["a", "b", "c"].map { SyncRecord(name: $0, revision: nil, body: Data("{}".utf8)) })
        #expect(
            results.map { "\($0)" } == [
                #"accepted(revision: "1-a")"#, #"accepted(revision: "1-b")"#,
                #"rejected(reason: "forbidden")"#,
            ])
    }

    @Test(arguments: [400, 403, 404]) func aProxysPageRefusesNoDocument(status: Int) async throws {
        let http = try ScriptedHTTPServer([.json(status, "<html>"), .json(201, #"[{"id":"a","rev":"1-a"}]"#)])
        let results = try await server(http).upload([
            SyncRecord(name: "a", revision: nil, body: Data("{}".utf8))
        ])
        #expect(results.map { "\($0)" } == [#"accepted(revision: "1-a")"#])
    }

    @Test func aPortalsPageIsNoPiece() async throws {
        let server = server(
            try ScriptedHTTPServer([.json(200, "<html>", header: "Content-Type: text/html\r\n")]))
        let value = try #require(LargeValue(text: String(repeating: "0", count: 64) + ":6"))
        await #expect(throws: SyncError.self) { try await server.piece(at: 0, of: value) }
    }

    @Test func aLockoutIsWaitedOut() async throws {
        let reason = "Account is temporarily locked due to multiple authentication failures"
        let http = try ScriptedHTTPServer([.json(403, #"{"error":"forbidden","reason":"\#(reason)"}"#)])
        let error = await failure(server(http))
        #expect(error?.kind == .serverFailure)
        #expect(error?.description.contains(reason) == true)
    }

    @Test func aRequestWhoseReplyIsLostIsSentAgainBeforeItsTimeOut() async throws {
        let http = try ScriptedHTTPServer([.silence, .json(200, #"{"identity":"x"}"#)])
        #expect(try await server(http, timeout: .seconds(300), patience: .seconds(1)).identity() == "x")
        #expect(pauses.all.withLock { $0.isEmpty })
    }

    @Test func aTokenStaysText() async throws {
        let http = try ScriptedHTTPServer([.json(200, #"{"results":[],"last_seq":"9-z"}"#)])
        #expect(try await server(http).changes(since: "1-a+b&feed=continuous", limit: 1).token == "9-z")
        #expect(http.requests[0].hasPrefix("GET /db/_changes?since=1-a%2Bb%26feed%3Dcontinuous&"))
    }

    @Test func credentialsAreInNoDescription() throws {
        let server = CouchDBSyncServer(url: try #require(URL(string: "https://ada:hunter2@127.0.0.1/db/")))
        var text = "\(server) \(String(reflecting: server))"
        dump(server, to: &text)
        #expect(!text.contains("hunter2"))
        #expect(!text.contains("Basic"))
        #expect(text.contains("https://127.0.0.1/db"))
    }
}
