import Foundation
import SwiftData
import TestSupport
import Testing

private enum Old {
    @Model final class Account {
        @Attribute(.unique) var key = "k"
        init() {}
    }
}

private enum New {
    @Model final class Account {
        @Attribute(.unique) var key = "k"
        var rank = 0
        @Attribute(.externalStorage) var scan: Data?
        @Relationship(inverse: \Login.account) var logins: [Login] = []
        @Relationship(inverse: \Profile.account) var profile: Profile?
        var toys: [Toy] = []
        var favorite: Toy?
        init() {}
    }
    @Model final class Login {
        var account: Account?
        init() {}
    }
    @Model final class Profile {
        var account: Account?
        init() {}
    }
}

/// An older build undoes a deletion, after a newer one has inserted a model with the same unique value.
@Suite struct UnnamedMergeTests {
    @Test(arguments: [true, false]) func theRowThatStaysGainsTheUnnamedLinksThatItLacks(hasOwn: Bool) throws {
        func link(_ account: New.Account, _ name: String) {
            account.logins = [New.Login()]
            account.profile = New.Profile()
            account.toys = [Toy(name)]
            account.favorite = Toy(name)
        }
        let store = try TemporaryStore()
        let newer = try store.open(New.Account.self)
        let first = try newer.saved(New.Account())
        first.rank = 9
        first.scan = Data([1])
        link(first, "first")
        try newer.save()
        let older = try store.open(Old.Account.self)
        older.undoManager = .stepwise
        older.delete(try older.only(Old.Account.self))
        try older.save()
        let second = try newer.saved(New.Account())
        if hasOwn { link(second, "second") }
        try newer.save()
        older.undoManager?.undo()
        try older.save()
        #expect(try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external") == [])
        for context in [newer, try store.open(New.Account.self)] {
            let account = try context.only(New.Account.self)
            #expect(account.rank == 0)
            #expect(account.logins.count == (hasOwn ? 2 : 1))
            #expect(account.toys.map(\.name).sorted() == (hasOwn ? ["first", "second"] : ["first"]))
            #expect(account.favorite?.name == (hasOwn ? "second" : "first"))
            let profiles = try context.all(New.Profile.self)
            #expect(profiles.map(\.account) == (hasOwn ? [nil, account] : [account]))
            #expect(account.profile == profiles.last)
            #expect(try context.container.checkIntegrity() == [])
        }
    }
}
