import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Lists that an old version of the app still sorts, and appends to, by a legacy attribute.
@Suite struct OldVersionTests {
    @Test(arguments: [0, 2], [1, 4] as [Int64]) func anOldVersionsAppendComesLast(
        legacyCount: Int, step: Int64
    ) throws {
        for seed in UInt64(0)..<10 {
            let context = try ModelContext.inMemory(Board.self)
            context.container.seedPositions(seed)
            let board = try context.saved(Board())
            func appendAsOld(_ name: String, index: Int64) throws {
                let card = try context.saved(Card(name))
                card.sortIndex = index
                card.board = board
                try context.save()
            }
            for index in 0..<legacyCount { try appendAsOld("\(index + 1)", index: Int64(index)) }
            for index in legacyCount..<4 { board.$children.append(Card("\(index + 1)")) }
            try appendAsOld("5", index: Int64(legacyCount) - 1 + step)
            #expect(board.children.names == "1 2 3 4 5")
        }
    }

    @Test func appendsAfterLegacyRowsKeepShortKeysOverManyLaunches() throws {
        let fixture = try ListFixture(.direct, "A")
        try fixture.setStored("A", key: "", legacy: 0)
        for launch in UInt64(0)..<300 {
            fixture.context.container.seedPositions(launch)
            fixture.list.append(Card("n"))
        }
        #expect(fixture.array.allSatisfy { $0.position.count <= 42 })
    }

    @Test(arguments: 0..<3, [true, false]) func oldVersionsShowNewRowsInOrder(
        type: Int, startsWithLegacy: Bool
    ) throws {
        let context = try ModelContext.inMemory(Post.self)
        let post = try context.saved(Post())
        let list = [post.$wide, post.$narrow, post.$real][type]
        let first = try context.saved(Label("1"))
        if startsWithLegacy {
            first.wide = 3
            first.narrow = 3
            first.real = 3
            first[keyPath: [\Label.wideOwner, \.narrowOwner, \.realOwner][type]] = post
            try context.save()
        } else {
            list.append(first)
        }
        list.append(contentsOf: ["2", "3"].map(Label.init))
        list.append(Label("4"))
        list.insert(Label("0"), at: 0)
        let values = list.map {
            ([$0.wide, $0.narrow, $0.real] as [any LegacyPosition])[type].legacyOrder ?? 0
        }
        #expect(list.map(\.name).joined() == "01234")
        #expect(zip(values, values.dropFirst()).allSatisfy(<))
    }

    @Test func backfillWritesTheLegacyValuesThatAreMissing() throws {
        let context = try ModelContext.inMemory(Post.self)
        let post = try context.saved(Post())
        post.wide = ["A", "B"].map(Label.init)
        for label in post.wide { label.wide = 0 }
        post.$wide.backfill()
        #expect(post.wide[0].wide < post.wide[1].wide)
    }
}
