import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing

/// Bodies as the releases write them, which must be read for ever.
@Suite struct RecordFormatTests {
    let server: LocalSyncServer
    let device: Device

    init() throws {
        server = try LocalSyncServer()
        device = try Device(server, model: CascadeTests.Bin.self)
    }

    func put(_ name: String, _ body: String) async throws {
        let revision = try await server.changes(since: nil, limit: 99).records.first { $0.name == name }?
            .revision
        _ = try await server.upload([SyncRecord(name: name, revision: revision, body: Data(body.utf8))])
    }

    /// Puts a record of format 1.
    func put(
        _ name: String, in parent: String? = nil, title: String? = nil, version: Int = 1,
        _ more: String = #""isDeleted":false"#
    ) async throws {
        let link = parent.map { #""l:\#($0)""# } ?? "null"
        try await put(
            name,
            #"{"format":1,"type":"Bin","version":\#(version),"fields":{"name":"t:\#(title ?? name)","parent":\#(link)},"changes":[],\#(more)}"#
        )
    }

    func shown(on device: Device) async throws -> String {
        try await device.sync()
        return try device.context.all(CascadeTests.Bin.self).map { ($0.parent?.name ?? "") + $0.name }
            .sorted().joined(separator: " ")
    }

    @Test func anEditOfTheFirstReleaseBeatsTheTimedOneThatItReplaced() async throws {
        try await put(
            "A", title: "second", version: 2,
            #""isDeleted":false,"edited":{"name":2},"stamps":{"name":1700000000000}"#)
        #expect(try await shown(on: device) == "second")
        try await put("A", title: "third", version: 3, #""isDeleted":false,"edited":{"name":3}"#)
        #expect(try await shown(on: device) == "third")
        #expect(try await shown(on: Device(server, model: CascadeTests.Bin.self)) == "third")
    }

    @Test func aCascadeOfFormat1LosesToAMoveAndLeavesNoValues() async throws {
        for (name, parent) in [("P", nil), ("Q", nil), ("X", "P"), ("Y", "X"), ("gone", "P")] {
            try await put(name, in: parent)
        }
        #expect(try await shown(on: device) == "P PX Pgone Q XY")
        try device.context.only(CascadeTests.Bin.self) { $0.name == "X" }.parent = device.context.only(
            CascadeTests.Bin.self
        ) { $0.name == "Q" }
        try await put(
            "P",
            #"{"format":1,"type":"Bin","version":2,"isDeleted":true,"fields":{},"edited":{},"changes":[]}"#)
        for (name, parent) in [("X", "P"), ("Y", "X"), ("gone", "P")] {
            try await put(
                name, in: parent, version: 2,
                #""isDeleted":true,"causes":[{"deletion":"1mjq8zk00abcdefgh","parent":"\#(parent)","link":"parent"}]"#
            )
        }
        #expect(try await shown(on: device) == "Q QX XY")
        #expect(try await shown(on: Device(server, model: CascadeTests.Bin.self)) == "Q QX XY")
        #expect(
            try await !server.changes(since: nil, limit: 99).records.contains {
                $0.body.firstRange(of: Data("t:gone".utf8)) != nil
            })
    }

    @Test func aRecordOfALaterFormatIsLeftAloneAndSoAreTheLargeValues() async throws {
        let bin = try device.context.saved(CascadeTests.Bin("A"))
        bin.blob = Data(count: 5_000)
        try await device.sync()
        let name = try await server.changes(since: nil, limit: 9).records[0].name
        try await put(name, #"{"format":3,"anything":[]}"#)
        bin.blob = nil
        #expect(
            await device.failure()?.problems.map(\.reason) == ["a later release changed it; update this app"])
        #expect(try await device.engine.reclaimSpace(unusedFor: .zero) == 0)
        #expect(try await server.changes(since: nil, limit: 9).records.map(\.body.count) == [26])
    }

    @Test(arguments: [(15, true), (16, false)]) func aBodyNestsAtMost16Deep(depth: Int, isRead: Bool)
        async throws
    {
        let nested = String(repeating: "[", count: depth) + String(repeating: "]", count: depth)
        try await put(
            "A",
            #"{"format":2,"type":"Bin","isDeleted":false,"stamp":[5],"fields":{"name":"t:[[\"{{"},"x":\#(nested)}"#
        )
        #expect(await (device.failure() == nil) == isRead)
        #expect(try device.context.all(CascadeTests.Bin.self).count == (isRead ? 1 : 0))
    }

    @Test func aServerMaySpellABodyInItsOwnWay() async throws {
        device.context.insert(CascadeTests.Bin("\n/é\u{1}🧭"))
        try await device.sync()
        let record = try await server.changes(since: nil, limit: 9).records[0]
        let body = try JSONSerialization.data(
            withJSONObject: JSONSerialization.jsonObject(with: record.body),
            options: [.prettyPrinted, .sortedKeys])
        try await put(record.name, String(decoding: body, as: UTF8.self))
        #expect(try await shown(on: Device(server, model: CascadeTests.Bin.self)) == "\n/é\u{1}🧭")
    }
}
