import Foundation
import FoundationNetworking
import ModelSync
import ModelSyncCouchDB
import SwiftData
import TestSupport
import Testing

enum CouchDB {
    /// The server that `scripts/couchdb` starts, with its administrator's credentials.
    static let root = ProcessInfo.processInfo.environment["COUCHDB_URL"].flatMap(URL.init(string:))

    static func newDatabase() throws -> URL {
        try #require(root).appending(path: "test-\(UUID().uuidString.lowercased())")
    }

    /// Makes a user whose password is "secret", and returns the name.
    static func newUser() async throws -> String {
        let name = UUID().uuidString.lowercased()
        try await send(
            "PUT", try #require(root).appending(path: "_users/org.couchdb.user:\(name)"),
            ["name": name, "password": "secret", "roles": [String](), "type": "user"])
        return name
    }

    @discardableResult
    static func send(_ method: String, _ url: URL, _ body: Any? = nil) async throws -> [String: Any] {
        let json =
            try JSONSerialization.jsonObject(with: try await reply(method, url, body).0) as? [String: Any]
            ?? [:]
        try #require(json["error"] == nil)
        return json
    }

    static func status(_ method: String, _ url: URL) async throws -> Int? {
        (try await reply(method, url, [String: String]()).1 as? HTTPURLResponse)?.statusCode
    }

    private static func reply(_ method: String, _ url: URL, _ body: Any?) async throws -> (Data, URLResponse)
    {
        var request = URLRequest(url: url)
        request.httpMethod = method
        request.httpBody = try body as? Data ?? body.map { try JSONSerialization.data(withJSONObject: $0) }
        request.setValue("application/json", forHTTPHeaderField: "Content-Type")
        let login = Data("\(url.user ?? ""):\(url.password ?? "")".utf8).base64EncodedString()
        request.setValue("Basic \(login)", forHTTPHeaderField: "Authorization")
        return try await URLSession.shared.data(for: request)
    }
}

/// What only a real CouchDB does.
@Suite(.enabled(if: CouchDB.root != nil)) struct CouchDBTests {
    let url: URL
    let device: Device

    init() async throws {
        url = try CouchDB.newDatabase()
        device = try Device(CouchDBSyncServer(url: url))
        device.context.insert(Note("start"))
        try await device.sync()
    }

    func replicate(_ source: URL, _ target: URL) async throws {
        let body: [String: Any] = [
            "source": source.absoluteString, "target": target.absoluteString, "create_target": true,
        ]
        try await CouchDB.send("POST", try #require(CouchDB.root).appending(path: "_replicate"), body)
    }

    @Test func aWrongPasswordIsNamedButNotShown() async throws {
        let error = try await Device(CouchDBSyncServer(url: url, user: "nobody", password: "hunter2"))
            .failure()
        #expect(error?.kind == .unauthorized)
        #expect(error?.description.contains("hunter2") == false)
    }

    @Test func aDeletedDatabaseIsNotMadeAgain() async throws {
        try await CouchDB.send("DELETE", url)
        #expect(await device.failure()?.kind == .wrongServer)
        #expect(try device.titles == ["start"])
    }

    @Test func aMistypedDatabaseIsNotCreated() async throws {
        let mistyped = try CouchDB.newDatabase()
        let error = try await Device(CouchDBSyncServer(url: mistyped), store: device.store).failure()
        #expect(error?.kind == .wrongServer)
        #expect(error?.description.contains("no such database") == true)
        // This fails if the database exists.
        try await CouchDB.send("PUT", mistyped)
    }

    @Test func aDatabasesNameCanHaveAPlus() async throws {
        let named = try #require(URL(string: url.absoluteString + "a+b"))
        let one = try Device(CouchDBSyncServer(url: named))
        one.context.insert(Note("plus"))
        try await one.sync()
        #expect(try await Device(CouchDBSyncServer(url: named)).sync() == [0, 1])
    }

    @Test func aUserWhoMayNotCreateTheDatabaseIsUnauthorized() async throws {
        let server = try await CouchDBSyncServer(
            url: CouchDB.newDatabase(), user: CouchDB.newUser(), password: "secret")
        #expect(try await Device(server).failure()?.kind == .unauthorized)
    }

    @Test func textThatRepeatsArrivesWhole() async throws {
        let text = String(repeating: "la la ", count: 20)
        try device.context.only(Note.self).title = text
        try await device.sync()
        let other = try Device(CouchDBSyncServer(url: url))
        try await other.sync()
        #expect(try other.titles == [text])
    }

    /// A replica that is given the original's identity is what a restore of the database's files leaves.
    @Test func aRestoredDatabaseIsFound() async throws {
        let backup = try CouchDB.newDatabase()
        try await replicate(url, backup)
        let identity = try await CouchDBSyncServer(url: url).identity()
        try await CouchDB.send("PUT", backup.appending(path: "_local/model-sync"), ["identity": identity])
        try device.context.only(Note.self).title = "lost"
        try await device.sync()
        let other = try Device(CouchDBSyncServer(url: backup))
        try await other.sync()
        try other.context.only(Note.self).count = 3
        try await other.sync()
        let moved = try Device(CouchDBSyncServer(url: backup), store: device.store)
        for each in [moved, other] { try await each.sync() }
        #expect(try other.context.all(Note.self).map { "\($0.title) \($0.count)" } == ["lost 3"])
    }

    @Test(arguments: [true, false]) func aRunGoesOnAfterARestoreByReplication(newcomerIsFirst: Bool)
        async throws
    {
        let backup = try CouchDB.newDatabase()
        try await replicate(url, backup)
        device.context.insert(Note("lost"))
        try await device.sync()
        try await CouchDB.send("DELETE", url)
        // A database that is made in the same second as the last has the same identity.
        try await Task.sleep(for: .seconds(1))
        try await replicate(backup, url)
        let other = try Device(CouchDBSyncServer(url: url))
        if newcomerIsFirst { try await other.sync() }
        try await Device.running([device, other]) {
            try await other.until { try other.titles == ["lost", "start"] }
        }
    }

    @Test func anotherAccountsDatabaseIsNoRestore() async throws {
        let theirs = CouchDBSyncServer(url: try CouchDB.newDatabase())
        try await Device(theirs).sync()
        #expect(try await Device(theirs, store: device.store).failure()?.kind == .wrongServer)
        #expect(try await theirs.changes(since: nil, limit: 9).records.isEmpty)
    }

    @Test func aLowLimitOnRevisionsIsNoReset() async throws {
        try await CouchDB.send("PUT", url.appending(path: "_revs_limit"), Data("3".utf8))
        let server = CouchDBSyncServer(url: url)
        let token = try await server.changes(since: nil, limit: 9).token
        for count in 1...5 as ClosedRange<Int64> {
            try device.context.only(Note.self).count = count
            try await device.sync()
        }
        #expect(try await server.changes(since: token, limit: 9).records.count == 1)
    }

    @Test func aReadOnlyMembersEditIsReverted() async throws {
        let rule = "function (doc, old, user) { if (user.roles.length == 0) throw({forbidden: 'read only'}) }"
        try await CouchDB.send("PUT", url.appending(path: "_design/rules"), ["validate_doc_update": rule])
        let name = try await CouchDB.newUser()
        try await CouchDB.send("PUT", url.appending(path: "_security"), ["members": ["names": [name]]])
        let reader = try Device(CouchDBSyncServer(url: url, user: name, password: "secret"))
        try await reader.sync()
        try reader.context.only(Note.self).title = "mine"
        for problem in try #require(await reader.failure()).problems { try reader.engine.revert(problem) }
        #expect(try reader.titles == ["start"])
        #expect(try await reader.sync() == [0, 0])
    }

    @Test func aDocumentLargerThanAnyRecordBlocksNoOther() async throws {
        try await CouchDB.send(
            "PUT", url.appending(path: "huge"), ["text": longText("x", count: 7_000_000)])
        let other = try Device(CouchDBSyncServer(url: url))
        #expect(await other.failure()?.problems.map(\.record) == ["huge"])
        #expect(try other.titles == ["start"])
    }

    @Test func aDocumentDeeperThanFoundationReadsBlocksNoOther() async throws {
        let nested = String(repeating: "[", count: 600) + String(repeating: "]", count: 600)
        try await CouchDB.send("PUT", url.appending(path: "deep"), Data(#"{"record":{"a":\#(nested)}}"#.utf8))
        let other = try Device(CouchDBSyncServer(url: url))
        #expect(await other.failure()?.problems.map(\.record) == ["deep"])
        #expect(try other.titles == ["start"])
    }

    @Test func conflictsBetweenReplicasMergeByField() async throws {
        let replica = try CouchDB.newDatabase()
        let doomed = try device.context.saved(Note("doomed"))
        try await device.sync()
        try await replicate(url, replica)
        let other = try Device(CouchDBSyncServer(url: replica))
        try await other.sync()
        try device.context.only(Note.self) { $0 != doomed }.title = "renamed"
        device.context.delete(doomed)
        for count in [1, 2] as [Int64] {
            for note in try other.context.all(Note.self) { note.count = count }
            try await other.sync()
        }
        try await device.sync()
        for _ in 0..<2 {
            try await replicate(url, replica)
            try await replicate(replica, url)
            for each in [device, other] { try await each.sync() }
        }
        for each in [device, other] {
            #expect(try each.context.all(Note.self).map { "\($0.title) \($0.count)" } == ["renamed 2"])
        }
    }

    @Test func aTombstoneFromAnotherProgramDeletesTheModel() async throws {
        let record = try #require(
            try await CouchDBSyncServer(url: url).changes(since: nil, limit: 9).records.first)
        try await CouchDB.send(
            "PUT", url.appending(path: record.name), ["_rev": record.revision ?? "", "_deleted": true])
        #expect(try await device.sync() == [0, 1])
        #expect(try device.titles == [])
    }

    @Test func aDocumentThatTheServerForbidsBlocksNoOther() async throws {
        let rule =
            "function (doc) { if (doc.record && doc.record.fields.title == 't:rude') throw({forbidden: 'be polite'}) }"
        try await CouchDB.send("PUT", url.appending(path: "_design/rules"), ["validate_doc_update": rule])
        for title in ["rude", "kind"] { device.context.insert(Note(title)) }
        #expect(
            await device.failure()?.recordProblems.values.map { $0.contains("forbidden: be polite") } == [
                true
            ])
        #expect(try await Device(CouchDBSyncServer(url: url)).sync() == [0, 2])
    }
}
