import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct UniquenessTests {
    @Model final class Author {
        @Attribute(.unique) var handle: String
        var bio: String
        @Relationship(inverse: \Post.author) var posts: [Post] = []

        init(_ handle: String, bio: String = "", posts: [Post] = []) {
            self.handle = handle
            self.bio = bio
            self.posts = posts
        }
    }

    @Model final class Post {
        #Unique<Post>([\.author, \.slug])
        #Index<Post>([\.slug], [\.likes, \.slug])
        var slug: String
        var likes: Int
        var author: Author?

        init(_ slug: String, likes: Int = 0) {
            self.slug = slug
            self.likes = likes
        }
    }

    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Author.self)
    }

    @Test func aClashingInsertUpdatesTheExistingRow() throws {
        let old = try context.saved(Author("ada", bio: "old", posts: [Post("one"), Post("two")]))
        let id = old.persistentModelID
        let flag = Flag { old.bio }
        let new = try context.saved(Author("ada", bio: "new", posts: [Post("two", likes: 5), Post("three")]))
        #expect(try context.all(Author.self) == [old])
        #expect(flag.isSet)
        #expect(old.bio == "new")
        #expect(new.persistentModelID == id)
        for author in [old, new, try context.sibling().only(Author.self)] {
            #expect(author.posts.map { "\($0.slug)\($0.likes)" }.sorted() == ["one0", "three0", "two5"])
        }
        new.bio = "edited"
        try context.save()
        #expect(old.bio == "edited")
    }

    @Test func theLastOfSeveralClashingInsertsWins() throws {
        for bio in ["1", "2", "3"] { context.insert(Author("ada", bio: bio)) }
        try context.save()
        #expect(try context.all(Author.self).map(\.bio) == ["3"])
    }

    @Test func nilClashesWithNothing() throws {
        for _ in 0..<2 { try context.saved(Post("draft")) }
        #expect(try context.all(Post.self).count == 2)
    }

    @Test func savedModelsCanSwapValuesButNotShareOne() throws {
        let authors = try ["a", "b"].map { try context.saved(Author($0)) }
        authors[0].handle = "b"
        authors[1].handle = "a"
        try context.save()
        authors[0].handle = "a"
        #expect(message { try context.save() }.contains("Author.handle is unique"))
        #expect(try context.sibling().all(Author.self).map(\.handle) == ["b", "a"])
    }
}
