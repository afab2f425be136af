import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing

/// Devices that run different versions of an app.
@Suite struct SchemaVersionTests {
    enum V1 {
        enum Kind: String, Codable { case plain }

        @Model final class Item {
            var title: String = ""
            var kind: Kind = Kind.plain
            var dropped: Int = 0
            init() {}
        }
    }

    enum V2 {
        enum Kind: String, Codable { case plain, fancy }

        @Model final class Item {
            @Attribute(originalName: "title") var name: String = ""
            var kind: Kind = Kind.plain
            init() {}
        }
    }

    enum V3 {
        @Model final class Item {
            @Attribute(originalName: "name") var heading: String = ""
            /// Another attribute, which has the first one's old name.
            var title: String = "new"
            init() {}
        }
    }

    let server: LocalSyncServer
    let one: Device
    let other: Device

    init() async throws {
        server = try LocalSyncServer()
        one = try Device(server, model: V1.Item.self)
        other = try Device(server, model: V1.Item.self)
        try one.context.saved(V1.Item()).title = "old"
        for device in [one, other] { try await device.sync() }
    }

    @Test(arguments: [true, false]) func aRenameRevertsNoEdit(syncsBeforeUpgrading: Bool) async throws {
        let first = try Device(server, store: one.store, model: V2.Item.self)
        #expect(try await first.sync() == [0, 0])
        try first.context.only(V2.Item.self).name = "new"
        try await first.sync()
        if syncsBeforeUpgrading { try await other.sync() }
        let second = try Device(server, store: other.store, model: V2.Item.self)
        for device in [second, first] { try await device.sync() }
        #expect(try [first, second].map { try $0.context.only(V2.Item.self).name } == ["new", "new"])
    }

    @Test func bothVersionsSeeEachOthersEdits() async throws {
        let newer = try Device(server, model: V2.Item.self)
        try await newer.sync()
        let old = try one.context.only(V1.Item.self)
        let new = try newer.context.only(V2.Item.self)
        #expect(new.name == "old")
        new.name = "from new"
        for device in [newer, one] { try await device.sync() }
        #expect(old.title == "from new")
        old.title = "from old"
        for device in [one, newer] { try await device.sync() }
        #expect(new.name == "from old")
    }

    @Test(arguments: [true, false]) func anEditFromBeforeAnUpgradeIsSent(isCaptured: Bool) async throws {
        try one.context.only(V1.Item.self).title = "unsent"
        try one.context.save()
        if isCaptured { _ = try Device(server, store: one.store, model: V1.Item.self) }
        try await Device(server, store: one.store, model: V2.Item.self).sync()
        try await other.sync()
        #expect(try other.context.only(V1.Item.self).title == "unsent")
    }

    @Test func aSecondRenameStillReachesTheFirstVersion() async throws {
        _ = try Device(server, store: one.store, model: V2.Item.self)
        let third = try Device(server, store: one.store, model: V3.Item.self)
        let item = try third.context.only(V3.Item.self)
        #expect([item.heading, item.title] == ["old", "new"])
        item.heading = "third"
        item.title = "unrelated"
        for device in [third, other] { try await device.sync() }
        #expect(try other.context.only(V1.Item.self).title == "third")
    }

    @Test func anOldVersionCanEditARowThatHasANewCase() async throws {
        let newer = try Device(server, store: one.store, model: V2.Item.self)
        let item = try newer.context.only(V2.Item.self)
        item.kind = .fancy
        try await newer.sync()
        let old = try other.context.only(V1.Item.self)
        old.title = "renamed"
        for device in [other, newer] { try await device.sync() }
        #expect("\(item.name) \(item.kind)" == "renamed fancy")
        #expect(other.engine.status.problems.map { [$0.model, $0.property] } == [["Item", "kind"]])
        #expect(other.engine.status.problems.first?.identifier == old.persistentModelID)
        let upgraded = try Device(server, store: other.store, model: V2.Item.self)
        #expect(try upgraded.context.only(V2.Item.self).kind == .fancy)
        #expect(upgraded.engine.status.problems.isEmpty)
    }
}
