import Foundation
import ModelSync
import SyncDigests
import Synchronization
import TestSupport
import Testing
import WorkerSupport

@testable import ModelSyncCouchDB

/// Addresses, certificates, tokens and cookies.
@Suite struct SignInTests {
    /// Hands out some tokens in turn, and then the last for ever.
    final class Tokens: Sendable {
        let all: [String]
        let calls = Atomic(0)

        init(_ all: String...) {
            self.all = all
        }

        @Sendable func headers() -> [String: String] {
            ["Authorization": "Bearer " + all[min(all.count - 1, calls.add(1, ordering: .relaxed).oldValue)]]
        }
    }

    func token(for user: String, lasting seconds: Int, key: String? = nil) throws -> String {
        func encoded(_ bytes: some Sequence<UInt8>) -> String {
            Data(bytes).base64EncodedString().replacing("+", with: "-").replacing("/", with: "_").replacing(
                "=", with: "")
        }
        let key = try #require(key ?? CouchDB.root?.password)
        let claims = #"{"sub":"\#(user)","exp":\#(Int(Date.now.timeIntervalSince1970) + seconds)}"#
        let text = [#"{"alg":"HS256","typ":"JWT"}"#, claims].map { encoded($0.utf8) }.joined(separator: ".")
        var signature = [UInt8](repeating: 0, count: 32)
        HMAC(EVP_sha256(), key, Int32(key.utf8.count), Array(text.utf8), text.utf8.count, &signature, nil)
        return text + "." + encoded(signature)
    }

    func database(of member: String) async throws -> URL {
        let url = try CouchDB.newDatabase()
        try await CouchDB.send("PUT", url)
        try await CouchDB.send("PUT", url.appending(path: "_security"), ["members": ["names": [member]]])
        return url
    }

    /// Only the address is looked at, so no connection is made whatever the result.
    func refusal(_ address: String, allowsPlainHTTP: Bool = false) throws -> SyncError? {
        let server = CouchDBSyncServer(
            url: try #require(URL(string: address)), allowsPlainHTTP: allowsPlainHTTP)
        guard case .failure(let error) = server.client.database else { return nil }
        #expect(error.kind == .misconfigured)
        #expect(!"\(error) \(server)".contains("4711"))
        return error
    }

    @Test(arguments: [
        "couch.example", "192.0.2.1", "127.0.0.1.example", "localhost.example", "[2001:db8::1]",
    ])
    func plainHTTPToAnotherMachineIsRefused(host: String) throws {
        #expect(try refusal("http://ada:4711@\(host)/db")?.description.contains("not encrypted") == true)
        #expect(try refusal("http://\(host)/db", allowsPlainHTTP: true) == nil)
        #expect(try refusal("https://\(host)/db") == nil)
    }

    @Test(arguments: ["localhost", "LOCALHOST:5984", "127.0.0.2", "[::1]"]) func loopbackNeedsNoEncryption(
        host: String
    ) throws {
        #expect(try refusal("http://\(host)/db") == nil)
    }

    @Test(arguments: [
        "https://ada:4711/x@couch.example/db", "https://ada:/4711@couch.example/db",
        "https://ada:4711?@couch.example/db",
        "https://ada:4711/x#@couch.example/db", "ada:4711@couch.example/db",
        "https://ada:4711@couch.example/",
        "ftp://ada:4711@couch.example/db",
    ]) func aMalformedAddressIsNamedButNotShown(address: String) throws {
        #expect(try refusal(address) != nil)
    }

    @Test func aMalformedAddressEndsTheRun() async throws {
        let device = try Device(CouchDBSyncServer(url: #require(URL(string: "notes"))))
        #expect(
            await #expect(throws: SyncError.self) { try await device.engine.run() }?.kind == .misconfigured)
    }

    @Test(arguments: ["http_proxy", "ALL_PROXY"]) func aProxyGetsNoRequestForLoopback(variable: String) throws
    {
        #expect(try Worker("proxied", "-", variable).finish() == ["direct", "kept.example,127.0.0.1"])
    }

    @Test func aCertificateThatIsNotTrustedIsNamed() async throws {
        let folder = try TemporaryStore().folder
        let process = Process()
        let output = Pipe()
        process.executableURL = URL(filePath: "/bin/sh")
        process.currentDirectoryURL = folder
        process.arguments = [
            "-c",
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert"
                + " && exec openssl s_server -www -accept 127.0.0.1:0 -key key -cert cert",
        ]
        process.standardOutput = output
        process.standardError = FileHandle.nullDevice
        try process.run()
        defer { kill(process.processIdentifier, SIGKILL) }
        var text = ""
        while !text.contains(/ACCEPT .*\n/), case let data = output.fileHandleForReading.availableData,
            !data.isEmpty
        {
            text += String(decoding: data, as: UTF8.self)
        }
        let address = try #require(text.firstMatch(of: /127\.0\.0\.1:\d+/)).0
        let server = CouchDBSyncServer(
            url: try #require(URL(string: "https://\(address)/db")), timeout: .seconds(600))
        let error = await #expect(throws: SyncError.self) { try await server.identity() }
        #expect(error?.kind == .misconfigured)
        #expect(error?.description.contains("certificate") == true)
    }

    @Test func aHeaderStaysOneHeader() async throws {
        let server = CouchDBSyncServer(
            url: try ScriptedHTTPServer([]).url, headers: Tokens("a\r\nX: y").headers)
        #expect(await #expect(throws: SyncError.self) { try await server.identity() }?.kind == .misconfigured)
    }

    @Test(.enabled(if: CouchDB.root != nil), arguments: [true, false]) func aRefusedTokenIsReplaced(
        hasExpired: Bool
    ) async throws {
        let stale =
            try hasExpired ? token(for: "ada", lasting: -9) : token(for: "ada", lasting: 9_000, key: "old")
        let tokens = Tokens(stale, try token(for: "ada", lasting: 9_000) + "\n")
        let device = try Device(CouchDBSyncServer(url: await database(of: "ada"), headers: tokens.headers))
        device.context.insert(Note("a"))
        #expect(try await device.sync() == [1, 0])
        #expect(tokens.calls.load(ordering: .relaxed) == 2)
    }

    @Test(.enabled(if: CouchDB.root != nil)) func aTokenThatStaysWrongRefusesNoRecord() async throws {
        let url = try await database(of: "ada")
        for wrong in ["junk", try token(for: "ada", lasting: -9), try token(for: "eve", lasting: 9_000)] {
            let server = CouchDBSyncServer(url: url, headers: Tokens(wrong).headers)
            let error = await #expect(throws: SyncError.self) {
                try await server.upload([SyncRecord(name: "a", revision: nil, body: Data("{}".utf8))])
            }
            #expect(error?.kind == .unauthorized)
            #expect(error?.description.contains(wrong) == false)
        }
    }

    @Test(.enabled(if: CouchDB.root != nil)) func aPasswordEarnsACookie() async throws {
        let name = try await CouchDB.newUser()
        let server = CouchDBSyncServer(url: try await database(of: name), user: name, password: "secret")
        _ = try await server.identity()
        let session = try await server.client.send("GET", "/../_session").json
        #expect(
            [session["userCtx"]?["name"]?.string, session["info"]?["authenticated"]?.string] == [
                name, "cookie",
            ])
    }
}
