import OrderedRelationship
import SwiftData

@Model final class Feed {
    @Relationship(deleteRule: .cascade) @OrderedRelationship(indexed: true) var orderedPosts: [OrderedPost]? =
        []
    init() {}
}

@Model final class Post {
    var name: String = ""
    var superitem: Feed.OrderedPost?

    init(_ number: Int) {
        self.name = label(number)
    }
}

@Model final class Chat {
    @Relationship(deleteRule: .cascade, inverse: \Message.chat)
    @OrderedRelationship(positionName: "position", indexed: true) var storedMessages: [Message]? = []
    init() {}
}

@Model final class Message {
    #Index<Message>([\.chat, \.position])

    var name: String = ""
    var position: String = ""
    var chat: Chat?

    init(_ number: Int) {
        self.name = label(number)
    }
}

extension Feed: ListOwner {
    static let form: String = "linked"

    static func makeItem(_ number: Int) -> Post { Post(number) }

    static func name(of item: Post) -> String { item.name }

    var list: OrderedList<Post> { $posts }
}

extension Chat: ListOwner {
    static let form: String = "direct"

    static func makeItem(_ number: Int) -> Message { Message(number) }

    static func name(of item: Message) -> String { item.name }

    var list: OrderedList<Message> { $messages }
}
