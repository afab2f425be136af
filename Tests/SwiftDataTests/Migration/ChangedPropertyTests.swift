import Foundation
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Builds that declare one property in different ways, with no plan.
@Suite struct ChangedPropertyTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    @Test(arguments: [true, false]) func anOlderBuildUsesARenamedColumn(wasOpen: Bool) throws {
        let first = try store.open(OldBuild.Memo.self)
        try first.saved(OldBuild.Memo("a")).shelf = OldBuild.Shelf()
        try first.save()
        let newer = try store.open(RenamingBuild.Memo.self)
        let older = try wasOpen ? first : store.open(OldBuild.Memo.self)
        let memo = try #require(
            try older.fetch(#Predicate<OldBuild.Memo> { $0.title == "a" && $0.shelf != nil }).first)
        try newer.only(RenamingBuild.Memo.self).heading = "b"
        try newer.save()
        #expect(try older.all(OldBuild.Memo.self).map(\.title) == ["b"])
        memo.title = "c"
        memo.shelf?.memos?.append(OldBuild.Memo("d"))
        try older.save()
        for context in [newer, try store.open(RenamingBuild.Memo.self)] {
            #expect(try context.only(RenamingBuild.Shelf.self).memos?.map(\.heading).sorted() == ["c", "d"])
        }
        older.delete(try older.only(OldBuild.Shelf.self))
        try older.save()
        #expect(try newer.all(RenamingBuild.Memo.self).isEmpty)
        #expect(try newer.container.checkIntegrity() == [])
    }

    enum Plain {
        @Model final class Post {
            var slug = ""
            var tags: [Tag] = []
            var links: [Tag] = []
            init(_ slug: String) { self.slug = slug }
        }
        @Model final class Tag {
            init() {}
        }
    }

    /// `slug` is unique and indexed, and `tags` is renamed and becomes a many-to-many.
    enum Strict {
        @Model final class Post {
            #Index<Post>([\.slug])
            @Attribute(.unique) var slug = ""
            var views = 0
            @Relationship(originalName: "tags", inverse: \Tag.posts) var topics: [Tag] = []
            var links: [Tag] = []
            init(_ slug: String) { self.slug = slug }
        }
        @Model final class Tag {
            var posts: [Post] = []
            init() {}
        }
    }

    enum Inverted {
        @Model final class Post {
            var slug = ""
            @Relationship(inverse: \Tag.post) var links: [Tag] = []
            init() {}
        }
        @Model final class Tag {
            var post: Post?
            init() {}
        }
    }

    enum Retyped {
        @Model final class Post {
            var slug = 0
            init() {}
        }
    }

    enum Replaced {
        @Model final class Post {
            var tags: [String] = []
            init() {}
        }
    }

    @Test func anOlderBuildUsesARenamedTableOfPairs() throws {
        let newer = try store.open(Strict.Post.self)
        let post = try newer.saved(Strict.Post("a"))
        post.topics = [Strict.Tag()]
        try newer.save()
        let older = try store.open(Plain.Post.self)
        try older.only(Plain.Post.self).tags.append(Plain.Tag())
        try older.save()
        #expect(try newer.all(Strict.Tag.self).map(\.posts) == [[post], [post]])
        #expect(post.topics.count == 2)
        older.delete(try older.all(Plain.Tag.self)[0])
        try older.save()
        #expect(try store.open(Strict.Post.self).only(Strict.Post.self).topics.count == 1)
        #expect(try newer.container.checkIntegrity() == [])
    }

    @Test func anInverseThatABuildLacksComesBackFromItsOtherEnd() throws {
        try store.open(Inverted.Post.self).saved(Inverted.Post())
        let older = try store.open(Plain.Post.self)
        try older.only(Plain.Post.self).links = [Plain.Tag()]
        try older.save()
        #expect(try store.open(Inverted.Post.self).only(Inverted.Tag.self).post != nil)
        #expect(try store.open(Plain.Post.self).only(Plain.Post.self).links.count == 1)
    }

    @Test func duplicatesFromABuildWithoutTheConstraintLockNoOneOut() throws {
        let newer = try store.open(Strict.Post.self)
        try newer.saved(Strict.Post("a"))
        let indexes = "SELECT count(*) FROM sqlite_master WHERE type = 'index'"
        let count = try newer.connection.value(indexes)
        try store.open(Plain.Post.self).saved(Plain.Post("a"))
        #expect(try newer.connection.value(indexes) == count)
        let reopened = try store.open(Strict.Post.self)
        let duplicates = try reopened.all(Strict.Post.self)
        try reopened.saved(Strict.Post("b"))
        #expect(message { try reopened.saved(Strict.Post("a")) }.contains("Change or delete one"))
        reopened.delete(try #require(duplicates.last))
        try reopened.save()
        #expect(duplicates.count == 2)
        #expect(try reopened.all(Strict.Post.self).map(\.slug) == ["a", "b"])
    }

    @Test func aChangeThatWouldOverwriteDataIsRefused() throws {
        let context = try store.open(Plain.Post.self)
        try context.saved(Plain.Post("a")).tags = [Plain.Tag()]
        try context.save()
        #expect(message { try store.open(Retyped.Post.self) }.contains("Post.slug changes its type"))
        #expect(message { try store.open(Replaced.Post.self) }.contains("would replace the stored Post.tags"))
        #expect(try store.open(Plain.Post.self).only(Plain.Post.self).tags.count == 1)
    }

    @Test func anOpenOlderBuildLoadsARelationshipAfterARename() throws {
        let first = try store.open(OldBuild.Memo.self)
        try first.saved(OldBuild.Memo("a")).shelf = OldBuild.Shelf()
        try first.save()
        let older = try store.open(OldBuild.Memo.self)
        let shelf = try older.only(OldBuild.Shelf.self)
        _ = try store.open(RenamingBuild.Memo.self)
        #expect(shelf.memos?.map(\.title) == ["a"])
        try older.save()
    }

    enum Undated: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [Post.self] }
        @Model final class Post {
            var date: Date?
            init() {}
        }
    }

    enum Dated: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [Post.self] }
        @Model final class Post {
            var date = Date()
            init() {}
        }
    }

    enum Extended: VersionedSchema {
        static let versionIdentifier = Schema.Version(2, 0, 0)
        static var models: [any PersistentModel.Type] { [Dated.Post.self, Toy.self] }
    }

    enum Extending: SchemaMigrationPlan {
        static var schemas: [any VersionedSchema.Type] { [Dated.self, Extended.self] }
        static var stages: [MigrationStage] { [] }
    }

    @Test func aDefaultThatStandsForNilKeepsItsFirstValue() throws {
        try store.open(Undated.Post.self).saved(Undated.Post())
        let date = try store.open(Dated.Post.self).only(Dated.Post.self).date
        #expect(try store.open(Undated.Post.self).only(Undated.Post.self).date == nil)
        #expect(try store.open(Dated.Post.self).only(Dated.Post.self).date == date)
        #expect(
            try store.open(Dated.Post.self, Toy.self, plan: Extending.self).only(Dated.Post.self).date == date
        )
    }

    @Test(arguments: ImitationTests.Version.allCases)
    func aNewDefaultIsEvaluatedForEachRowUnlessImitating(version: ImitationTests.Version) throws {
        let older = try store.open(OldBuild.Memo.self)
        for title in ["a", "b", "c"] { try older.saved(OldBuild.Memo(title)) }
        let newer = try version.open { try store.open(NewBuild.Memo.self) }
        #expect(Set(try newer.all(NewBuild.Memo.self).map(\.token)).count == (version.isOn ? 1 : 3))
    }
}
