import Foundation
import SwiftData
import TestSupport
import Testing

private enum OneWay {
    @Model final class Box {
        var name = ""
        var items: [Item] = []
        var lid: Lid?
        init(_ name: String) { self.name = name }
    }
    @Model final class Item {
        init() {}
    }
    @Model final class Lid {
        init() {}
    }
}

private enum TwoWay {
    @Model final class Box {
        var name = ""
        @Relationship(inverse: \Item.box) var items: [Item] = []
        @Relationship(inverse: \Lid.box) var lid: Lid?
        init(_ name: String) { self.name = name }
    }
    @Model final class Item {
        var box: Box?
        init() {}
    }
    @Model final class Lid {
        var box: Box?
        init() {}
    }
}

private enum OtherWay {
    @Model final class Box {
        var name = ""
        init() {}
    }
    @Model final class Item {
        var box: Box?
        init() {}
    }
    @Model final class Lid {
        var box: Box?
        init() {}
    }
}

private enum Renamed {
    @Model final class Box {
        @Relationship(inverse: \Item.owner) var items: [Item] = []
        init() {}
    }
    @Model final class Item {
        @Relationship(originalName: "box") var owner: Box?
        init() {}
    }
}

private enum ManyLids {
    @Model final class Box {
        @Relationship(originalName: "lid", inverse: \Lid.box) var lids: [Lid] = []
        init() {}
    }
    @Model final class Lid {
        var box: Box?
        init() {}
    }
}

/// Builds that name one end of a relationship, the other, or both.
@Suite struct UnnamedInverseTests {
    let store: TemporaryStore
    let older: ModelContext

    /// The box "a" has the item and the lid, and "z" is empty.
    init() throws {
        store = try TemporaryStore()
        let newer = try store.open(TwoWay.Box.self)
        let box = try newer.saved(TwoWay.Box("a"))
        box.items = [TwoWay.Item()]
        box.lid = TwoWay.Lid()
        try newer.saved(TwoWay.Box("z"))
        older = try store.open(OneWay.Box.self)
    }

    /// The boxes that have the item, and those that have the lid, for the build that has no inverses.
    private func holders() throws -> [String] {
        let boxes = try store.open(OneWay.Box.self).all(OneWay.Box.self)
        #expect(try older.container.checkIntegrity() == [])
        return [boxes.filter { !$0.items.isEmpty }, boxes.filter { $0.lid != nil }].map {
            $0.map(\.name).joined()
        }
    }

    /// The item's box and the lid's, for the build that has only the inverses, and then for the one that has both ends.
    private func owners() throws -> [String?] {
        let partial = try store.open(OtherWay.Item.self, OtherWay.Lid.self)
        let names = try [partial.only(OtherWay.Item.self).box, partial.only(OtherWay.Lid.self).box].map {
            $0?.name
        }
        let full = try store.open(TwoWay.Box.self)
        #expect(try [full.only(TwoWay.Item.self).box?.name, full.only(TwoWay.Lid.self).box?.name] == names)
        return names
    }

    private func share() throws {
        let boxes = try older.all(OneWay.Box.self)
        boxes[1].items = boxes[0].items
        boxes[1].lid = boxes[0].lid
        try older.save()
    }

    @Test func openingWithoutAnInverseKeepsIt() throws {
        #expect(try owners() == ["a", "a"])
        #expect(try holders() == ["a", "a"])
    }

    @Test(arguments: [true, false]) func aSharedTargetLocksNoBuildOutAndKeepsEveryLink(deletes: Bool) throws {
        try share()
        #expect(try owners() == ["a", "a"])
        #expect(try holders() == ["az", "az"])
        let first = try older.all(OneWay.Box.self)[0]
        if deletes {
            older.delete(first)
        } else {
            first.items = []
            first.lid = nil
        }
        try older.save()
        #expect(try owners() == ["z", "z"])
    }

    @Test func openBuildsSeeEachOthersEdits() throws {
        let newer = try store.open(TwoWay.Box.self)
        let boxes = try older.all(OneWay.Box.self)
        try newer.only(TwoWay.Item.self).box = newer.all(TwoWay.Box.self)[1]
        try newer.save()
        #expect(try older.all(OneWay.Box.self).map(\.items.count) == [0, 1])
        boxes[0].items = [OneWay.Item(), OneWay.Item()]
        boxes[1].items = []
        try older.save()
        #expect(try newer.all(TwoWay.Box.self).map(\.items.count) == [2, 0])
    }

    @Test func settingAToOneReplacesOnlyTheLinkThatItShows() throws {
        try share()
        try older.saved(OneWay.Box("m"))
        let partial = try store.open(OtherWay.Item.self, OtherWay.Lid.self)
        let box = try partial.only(OtherWay.Box.self) { $0.name == "m" }
        try partial.only(OtherWay.Item.self).box = box
        try partial.only(OtherWay.Lid.self).box = box
        try partial.save()
        #expect(try owners() == ["m", "m"])
        #expect(try holders()[0] == "zm")
    }

    @Test func undoTakesBackAnInsertionInEitherBuild() throws {
        let newer = try store.open(TwoWay.Box.self)
        for context in [older, newer] { context.undoManager = .stepwise }
        let old = OneWay.Box("old")
        old.items = [OneWay.Item()]
        old.lid = OneWay.Lid()
        let new = TwoWay.Box("new")
        new.items = [TwoWay.Item()]
        try older.saved(old)
        try newer.saved(new)
        for context in [older, newer] {
            context.undoManager?.undo()
            try context.save()
        }
        #expect(try holders() == ["a", "a"])
        #expect(try owners() == ["a", "a"])
    }

    @Test func undoingADeletionBringsBackLinksThatTheToOneDoesNotShow() throws {
        try share()
        let newer = try store.open(TwoWay.Box.self)
        newer.undoManager = .stepwise
        newer.delete(try newer.only(TwoWay.Item.self))
        try newer.save()
        #expect(try holders() == ["", "az"])
        newer.undoManager?.undo()
        try newer.save()
        #expect(try holders() == ["az", "az"])
    }

    @Test func laterChangesOfFormDropNoSharedLink() throws {
        try share()
        #expect(try store.open(Renamed.Box.self).all(Renamed.Box.self).map(\.items.count) == [1, 0])
        #expect(message { try store.open(ManyLids.Box.self) }.contains("Lid.box is to-one"))
        #expect(try holders() == ["az", "az"])
    }
}
