import Foundation
import ModelSyncTesting
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// A model that cannot be saved while it is alone.
@Model final class Blocker {
    @Relationship(minimumModelCount: 1) var others: [Blocker]? = []
    @Relationship(inverse: \Blocker.others) var owner: Blocker?
    init() {}
}

/// Whatever changes the models, a list shows what sorting them afresh would.
@MainActor @Suite struct KeptOrderTests {
    func sorted(_ board: Board, _ form: Form) -> [Card] {
        func rows<Entry: _OrderedEntry>(_ entries: [Entry]?) -> [(Position, Card)] where Entry._Item == Card {
            (entries ?? []).filter { $0.modelContext != nil && !$0.isDeleted }.compactMap { entry in
                let position = Position(key: entry.position).flatMap { $0.order == entry.order ? $0 : nil }
                return entry.item.map { (position ?? Position(order: entry.order), $0) }
            }
        }
        let all: [(Position, Card)] =
            switch form {
            case .cascading: rows(board.orderedCards)
            case .nullifying: rows(board.orderedPins)
            case .shared: rows(board.orderedShared)
            case .direct:
                (board.storedChildren ?? []).filter { $0.modelContext != nil }.map {
                    (Position(key: $0.position) ?? Position(order: .min), $0)
                }
            }
        return all.filter { !$0.1.isDeleted && $0.1.modelContext != nil }.sorted { $0.0 < $1.0 }.map(\.1)
    }

    @Test(arguments: [Form.cascading, .shared, .direct]) func itIsNeverWrong(form: Form) async throws {
        var random = SplitMix64(seed: 3)
        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }
        let cloud = SimulatedCloud(seed: 3)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Board.self, Blocker.self) }
        for device in devices { device.context.container.seedPositions(random.next()) }
        let context = devices[0].context
        let boards = try ["P", "Q"].map { try context.saved(Board($0)) }
        for board in boards { board[form] = (0..<60).map { Card("\($0)") } }
        try await cloud.settle()
        func edit(_ boards: [Board]) {
            let (board, other) = number(0...1) == 0 ? (boards[0], boards[1]) : (boards[1], boards[0])
            let list = board.list(form)
            let from = number(0...list.count)
            let to = number(0...list.count)
            switch number(0...6) {
            case 0: list.insert(Card("new"), at: to)
            case 1: board[form].insert(Card("new"), at: to)
            case 2: list.remove(atOffsets: [from])
            case 3: list.delete(atOffsets: [from])
            case 4:
                other.list(form).move(
                    ids: list.entries.dropFirst(from).prefix(2).map(\.id),
                    before: other.list(form).entries.first?.id)
            default: list.move(fromOffsets: [from, from / 2], toOffset: to)
            }
        }
        for step in 0..<rounds(600) {
            let card = sorted(boards[number(0...1)], form).randomElement(using: &random)
            let position = Position(order: Int64(truncatingIfNeeded: random.next()) >> 8)
            switch number(0...19) {
            case 0:
                try context.save()
            case 1:
                context.rollback()
                // Apple's rollback leaves loaded models edited until they are fetched.
                if Runtime.isApplesKind { try context.refetchBoards() }
            case 2:
                let blocker = Blocker()
                context.insert(blocker)
                #expect(throws: SwiftDataError.self) { try context.save() }
                context.delete(blocker)
            case 3:
                let other = ModelContext(context.container)
                edit(try other.all(Board.self))
                try other.save()
            case 4:
                edit(try devices[1].context.all(Board.self))
                try await devices[1].push()
                try await devices[0].pull(limit: number(1...3))
            case 5:
                card?.position = position.key
                card?.superitem?.order = position.order
                card?.shares?.first?.order = position.order
            case 6:
                let board = boards[number(0...1)]
                if form == .direct {
                    card?.board = board
                    board.$children.backfill()
                }
                card?.superitem?.container = board
                card?.shares?.first?.container = board
            case 7:
                card.map(context.delete)
                // The row is held until the main actor's next turn.
                await withCheckedContinuation { next in DispatchQueue.main.async { next.resume() } }
            default:
                edit(boards)
            }
            for board in boards {
                try #require(board[form] == sorted(board, form), "step \(step)")
                try #require(board.list(form).count == board[form].count, "step \(step)")
            }
        }
    }
}

extension ModelContext {
    fileprivate func refetchBoards() throws {
        _ = try (all(Board.self), all(Card.self), all(Board.OrderedCard.self), all(Board.SharedCard.self))
    }
}
