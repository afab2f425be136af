import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Is unique, and has a relationship of every shape.
@Model private final class Member {
    @Attribute(.unique) var login: String
    var score: Int = 0
    var team: Team?
    @Relationship(inverse: \Badge.member) var badge: Badge?
    @Relationship(inverse: \Post.author) var posts: [Post] = []
    @Relationship(inverse: \Topic.members) var topics: [Topic] = []
    var muted: [Topic] = []
    var mentor: Member?
    init(_ login: String, score: Int = 0) {
        self.login = login
        self.score = score
    }
}

@Model private final class Team {
    var name: String
    @Relationship(inverse: \Member.team) var members: [Member] = []
    @Relationship(inverse: nil) var guests: [Member] = []
    init(_ name: String) { self.name = name }
}

@Model private final class Badge {
    var name: String
    var member: Member?
    init(_ name: String) { self.name = name }
}

@Model private final class Post {
    var name: String
    @Relationship(deleteRule: .cascade) var author: Member?
    init(_ name: String) { self.name = name }
}

@Model private final class Topic {
    var name: String
    var members: [Member] = []
    init(_ name: String) { self.name = name }
}

/// Inserts models that clash with stored rows, with links made before and after the insertion.
private final class UpsertRun {
    private let context: ModelContext
    private let manager = UndoManager.stepwise
    private var random: SplitMix64
    private var count = 0
    private var held: [Member] = []

    init(seed: UInt64) throws {
        random = SplitMix64(seed: seed)
        context = try ModelContext.inMemory(Member.self)
        let other = context.sibling()
        for login in ["a", "b", "c"] {
            let member = Member(login)
            other.insert(member)
            for _ in 0..<8 { try edit(member, in: other) }
        }
        try other.save()
        if seed % 2 == 0 { held = try context.all(Member.self) }
        context.undoManager = manager
    }

    func run() throws {
        var saved = [(depth: 0, state: try state())]
        var depth = 0
        for _ in 0..<6 {
            let member = Member(["a", "b", "c", "d"].randomElement(using: &random) ?? "", score: count)
            if random.next() % 4 == 0 {
                let stored = try #require(try any(Member.self, \.login, in: context))
                try manager.step {
                    stored.score += 1
                    try edit(stored, in: context)
                }
                depth += 1
            }
            try manager.step {
                for _ in 0..<random.next() % 5 { try edit(member, in: context) }
                context.insert(member)
            }
            depth += 1
            for _ in 0..<random.next() % 3 {
                try manager.step {
                    member.score += 1
                    try edit(member, in: context)
                }
                depth += 1
            }
            if random.next() % 3 == 0 {
                // The same row is edited through another instance, in the same save.
                let stored = try context.all(Member.self).first { $0.login == member.login && $0 !== member }
                let twin = random.next() % 2 == 0 ? nil : stored
                let other = twin ?? Member(member.login, score: -count)
                try manager.step {
                    context.insert(other)
                    for either in [other, member, other] {
                        either.score += 1
                        try edit(either, in: context)
                    }
                }
                depth += 1
            }
            saved.append((depth, try state()))
        }
        for _ in 0..<8 {
            let goal = try #require(saved.randomElement(using: &random))
            while depth != goal.depth {
                if goal.depth < depth { manager.undo() } else { manager.redo() }
                depth += goal.depth < depth ? -1 : 1
                if random.next() % 4 == 0 { try context.save() }
            }
            try #require(try state() == goal.state)
        }
    }

    private func any<T: PersistentModel>(_ type: T.Type, _ name: (T) -> String, in context: ModelContext)
        throws -> T?
    {
        try context.all(type).sorted { name($0) < name($1) }.randomElement(using: &random)
    }

    private func edit(_ member: Member, in context: ModelContext) throws {
        count += 1
        let name = "\(count)"
        let isNew = random.next() % 2 == 0
        func pick<T: PersistentModel>(_ new: T, _ name: (T) -> String) throws -> T {
            try (isNew ? nil : any(T.self, name, in: context)) ?? new
        }
        switch random.next() % 12 {
        case 0: member.team = try pick(Team(name), \.name)
        case 1, 2: member.badge = try pick(Badge(name), \.name)
        case 3, 4: member.posts.append(try pick(Post(name), \.name))
        case 5, 6: member.topics.append(try pick(Topic(name), \.name))
        case 7: member.muted.append(try pick(Topic(name), \.name))
        case 8: try any(Team.self, \.name, in: context)?.guests.append(member)
        case 9:
            member.mentor = try context.all(Member.self).filter { !$0.persistentModelID.isTemporary }.min {
                $0.login < $1.login
            }
        case 10:
            member.team = nil
            member.badge = nil
        default:
            member.posts = []
            member.topics = []
            member.muted = []
        }
    }

    /// Saves, and reads the store in another context.
    private func state() throws -> [String] {
        try context.save()
        let other = context.sibling()
        let members = try other.all(Member.self).map {
            "\($0.login) \($0.score) \([$0.team?.name, $0.badge?.name, $0.mentor?.login].map { $0 ?? "-" }) "
                + "\([$0.posts.map(\.name), $0.topics.map(\.name), $0.muted.map(\.name)].map { $0.sorted() })"
        }
        let teams = try other.all(Team.self).map { "team \($0.name) \($0.guests.map(\.login).sorted())" }
        let badges = try other.all(Badge.self).map { "badge \($0.name) \($0.member?.login ?? "-")" }
        let rest = try other.all(Post.self).map(\.name) + other.all(Topic.self).map(\.name)
        return (members + teams + badges + rest).sorted()
    }
}

@Suite struct UndoUpsertTests {
    @Test(arguments: Array(1...16) + [39, 1_659] as [UInt64]) func upsertsUndoneAndRedoneGiveTheSavedStates(
        seed: UInt64
    ) throws {
        try UpsertRun(seed: seed).run()
    }

    @Test func aDeletedModelReturnsAfterItsOwnUpsertIsUndone() throws {
        let context = try ModelContext.inMemory(Member.self)
        let ada = try context.saved(Member("ada", score: 1))
        ada.team = Team("old")
        try context.save()
        let manager = UndoManager.stepwise
        context.undoManager = manager
        context.delete(ada)
        try context.save()
        try context.saved(Member("ada", score: 2))
        try context.saved(ada)
        for expected in [["2 -"], [], ["1 old"]] {
            manager.undo()
            try context.save()
            #expect(
                try context.sibling().all(Member.self).map { "\($0.score) \($0.team?.name ?? "-")" }
                    == expected)
        }
    }

    @Test func aRedoLeavesAModelThatSomeoneElseHasMoved() throws {
        let context = try ModelContext.inMemory(Member.self)
        let other = context.sibling()
        try other.saved(Member("ada"))
        let post = try context.saved(Post("news"))
        let manager = UndoManager.stepwise
        context.undoManager = manager
        let new = Member("ada")
        manager.step {
            context.insert(new)
            new.posts = [post]
        }
        try context.save()
        manager.undo()
        try context.save()
        try other.saved(Member("eve")).posts = other.all(Post.self)
        try other.save()
        manager.redo()
        try context.save()
        #expect(try context.sibling().only(Post.self).author?.login == "eve")
        #expect(try context.sibling().all(Member.self).map(\.login).sorted() == ["ada", "eve"])
    }

    @Test func anEditOfAUniqueValueFromBeforeTheUpsertIsUndone() throws {
        let context = try ModelContext.inMemory(Member.self)
        try context.saved(Member("ada", score: 1))
        let manager = UndoManager.stepwise
        context.undoManager = manager
        let new = Member("eve", score: 2)
        context.insert(new)
        new.login = "ada"
        try context.save()
        manager.undo()
        try context.save()
        let members = try context.sibling().all(Member.self).map { "\($0.login) \($0.score)" }
        #expect(members.sorted() == ["ada 1", "eve 2"])
    }

    @Test func aOneToOneStaysWithAPartnerThatOthersHaveEdited() throws {
        let context = try ModelContext.inMemory(Member.self)
        let other = context.sibling()
        try other.saved(Member("ada")).badge = Badge("old")
        try other.save()
        let manager = UndoManager.stepwise
        context.undoManager = manager
        let new = Member("ada")
        manager.step {
            context.insert(new)
            new.badge = Badge("mine")
        }
        try context.save()
        try other.only(Member.self).badge?.name = "theirs"
        try other.save()
        manager.undo()
        try context.save()
        #expect(try other.only(Member.self).badge?.name == "theirs")
    }

    @Test(arguments: [true, false]) func linksThatOthersSavedSinceStay(isLoaded: Bool) throws {
        let context = try ModelContext.inMemory(Member.self)
        let other = context.sibling()
        let ada = try other.saved(Member("ada"))
        ada.team = Team("old")
        ada.badge = Badge("old")
        try other.save()
        let held = isLoaded ? try context.all(Member.self) : []
        let manager = UndoManager.stepwise
        context.undoManager = manager
        let new = Member("ada")
        new.team = Team("mine")
        new.badge = Badge("mine")
        new.topics = [Topic("mine")]
        try context.saved(new)
        ada.team = Team("theirs")
        ada.topics.append(Topic("theirs"))
        try other.saved(Member("eve")).badge = try other.only(Badge.self) { $0.name == "old" }
        try other.save()
        manager.undo()
        try context.save()
        #expect(ada.team?.name == "theirs")
        #expect(ada.topics.map(\.name) == ["theirs"])
        #expect(ada.badge == nil)
        #expect(try other.only(Badge.self).member?.login == "eve")
        withExtendedLifetime(held) {}
    }
}
