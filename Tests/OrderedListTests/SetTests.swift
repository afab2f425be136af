import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Lists with `repeats: false`.
@Suite struct SetTests {
    let context: ModelContext
    let post: Post
    let labels = ["a", "b", "c"].map(Label.init)

    init() throws {
        context = try ModelContext.inMemory(Post.self)
        post = try context.saved(Post())
        post.labels = labels
    }

    /// Gives the first label a second entry, at the end, as another device's adding it would.
    func double() {
        let entry = Post.OrderedLabel()
        context.insert(entry)
        entry.order = .max - 9
        entry.item = labels[0]
        entry.container = post
    }

    @Test func addingAgainMovesAndOtherListsKeepTheItem() throws {
        let other = try context.saved(Post())
        other.labels.append(labels[0])
        post.labels.append(labels[0])
        #expect(post.labels.map(\.name) == ["b", "c", "a"])
        #expect(other.labels == [labels[0]])
    }

    @Test func aDoubledItemShowsOnceAndMovesAsOne() {
        double()
        #expect(post.labels == labels)
        post.$labels.move(fromOffsets: [0], toOffset: 3)
        post.$labels.append(Label("d"))
        #expect(post.labels.map(\.name) == ["b", "c", "a", "d"])
    }

    @Test(arguments: 0..<4) func aDoubledItemLeavesAsOne(way: Int) throws {
        double()
        let other = try context.saved(Post())
        switch way {
        case 0: post.$labels.remove(atOffsets: [0])
        case 1: post.labels = Array(labels[1...])
        case 2: other.$labels.move([labels[0]], before: nil)
        default: other.$labels.move(ids: [post.$labels.entries[0].id], before: nil)
        }
        #expect(post.labels.map(\.name) == ["b", "c"])
        #expect(other.labels.count == way / 2)
    }
}
