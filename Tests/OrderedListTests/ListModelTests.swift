import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Random edits of two lists, against plain arrays of names.
@Suite struct ListModelTests {
    final class Run {
        let form: Form
        /// The length that the lists stay near.
        let size: Int
        let store: TemporaryStore
        var context: ModelContext
        var boards: [Board]
        var random = SplitMix64(seed: 5)
        var arrays: [[String]] = [[], []]
        var savedArrays: [[String]] = [[], []]
        var lastName = 0

        init(_ form: Form, size: Int) throws {
            self.form = form
            self.size = size
            store = try TemporaryStore()
            context = try store.open(Board.self)
            boards = try [context.saved(Board("0")), context.saved(Board("1"))]
            context.container.seedPositions(5)
        }

        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }

        func newCards() -> [Card] {
            (0..<number(1...2)).map { _ in
                lastName += 1
                return Card("\(lastName)")
            }
        }

        func offsets(in count: Int) -> IndexSet {
            IndexSet((0..<number(1...2)).map { _ in number(0...count) })
        }

        func moved(_ array: [String], _ source: IndexSet, to destination: Int) -> [String] {
            let staying = array.indices.filter { !source.contains($0) }
            return
                (staying.filter { $0 < destination } + array.indices.filter(source.contains)
                + staying.filter { $0 >= destination })
                .map { array[$0] }
        }

        /// Saves, rolls back or reopens.
        func settle() throws {
            let rollsBack = number(0...3) == 0
            // With no willSave, only an edit gives such keys.
            if Runtime.isIOS17 { for board in boards { board.list(form).backfill() } }
            if rollsBack {
                context.rollback()
                arrays = savedArrays
            }
            try context.save()
            savedArrays = arrays
            // Apple's rollback leaves loaded models edited, so there the store is opened again.
            guard number(0...4) == 0 || (rollsBack && Runtime.isApplesKind) else { return }
            context = try store.open(Board.self)
            context.container.seedPositions(random.next())
            boards = try context.all(Board.self).sorted { $0.name < $1.name }
        }

        /// Edits an array in place while another context saves a row at the start of the list.
        func editDuringAnotherSave() throws {
            try context.save()
            let side = number(0...1)
            let arrival = newCards()[0]
            let new = newCards()
            let other = ModelContext(context.container)
            let list = try other.only(Board.self) { $0.name == "\(side)" }.list(form)
            func edit(_ cards: inout [Card]) throws {
                list.insert(arrival, at: 0)
                try other.save()
                if cards.count > 2 { cards.swapAt(1, number(1...cards.count - 1)) }
                if cards.count > size { cards.removeLast() } else if !cards.isEmpty { cards += new }
                arrays[side] = [arrival.name] + cards.map(\.name)
            }
            try edit(&boards[side][form])
            try context.save()
            savedArrays = arrays
            // On Apple's, that save shows once the owner has been fetched again.
            _ = try context.all(Board.self)
        }

        /// Makes one edit, and returns how many records it may write.
        func edit() -> Int {
            let side = number(0...1)
            let list = boards[side].list(form)
            let cards = list.elements
            let perNewItem = form == .direct ? 1 : 2
            let place = number(0...cards.count)
            let source = offsets(in: cards.count)
            let chosen = cards.indices.filter(source.contains)
            switch cards.count > size
                ? number(3...17) : cards.count < size / 2 ? number(0...1) : number(0...17)
            {
            case 0, 1:
                let new = newCards()
                if place == cards.count {
                    list.append(contentsOf: new)
                } else {
                    list.insert(contentsOf: new, at: place)
                }
                arrays[side].insert(contentsOf: new.map(\.name), at: place)
                return new.count * perNewItem
            case 2:
                var array = cards.indices.filter { !source.contains($0) }.map { cards[$0] }
                boards[side][form] = array
                let new = newCards()
                array.insert(contentsOf: new, at: min(place, array.count))
                boards[side][form] = array
                arrays[side] = array.map(\.name)
                return new.count * perNewItem + chosen.count
            case 3, 4:
                list.move(fromOffsets: source, toOffset: place)
                arrays[side] = moved(arrays[side], source, to: place)
                return chosen.count
            case 5:
                list.remove(atOffsets: source)
                arrays[side] = cards.indices.filter { !source.contains($0) }.map { cards[$0].name }
                return chosen.count
            case 6:
                let names = chosen.map { cards[$0].name }
                let rows = arrays.joined().filter(names.contains).count
                list.delete(atOffsets: source)
                arrays = arrays.map { $0.filter { !names.contains($0) } }
                // With repeats, the item may also have detached entries, which await the save.
                return form == .shared ? .max : rows * perNewItem
            case 7:
                let shuffled = cards.shuffled(using: &random)
                if place % 2 == 0 { list.reorder(shuffled) } else { boards[side][form] = shuffled }
                arrays[side] = shuffled.map(\.name)
                return max(0, cards.count - 1)
            case 8:
                list.sort { $0.name < $1.name }
                arrays[side].sort()
                return max(0, cards.count - 1)
            case 9:
                func isEven(_ name: String) -> Bool { Int(name).map { $0 % 2 == 0 } ?? false }
                let even = list.filter { isEven($0.name) }
                let shown = arrays[side].indices.filter { isEven(arrays[side][$0]) }
                guard shown.count > 1, let last = shown.last else { return 0 }
                even.move(fromOffsets: [shown.count - 1], toOffset: 0)
                arrays[side] = moved(arrays[side], [last], to: shown[0])
                return 1
            case 10, 11:
                guard let card = boards[1 - side][form].randomElement(using: &random) else { return 0 }
                if form == .shared {
                    list.insert(card, at: place)
                } else {
                    list.move([card], before: place < cards.count ? cards[place] : nil)
                    arrays[1 - side].removeAll { $0 == card.name }
                }
                arrays[side].insert(card.name, at: place)
                return 1
            case 12:
                let shuffled = cards.shuffled(using: &random)
                for offset in cards.indices.shuffled(using: &random) {
                    boards[side][form][offset] = shuffled[offset]
                }
                arrays[side] = shuffled.map(\.name)
                return .max
            case 13:
                list.backfill()
                return 0
            default:
                editAsTutorialsDo(side, source: IndexSet(chosen), place: place)
                return .max
            }
        }

        /// Adds, deletes or moves in one of the ways that know nothing of the list's handle.
        func editAsTutorialsDo(_ side: Int, source: IndexSet, place: Int) {
            let board = boards[side]
            let names = source.map { arrays[side][$0] }
            switch number(0...(form == .direct ? 7 : 3)) {
            case 0, 1:
                for offset in source { context.delete(board[form][offset]) }
                if place % 2 == 0 { board[form].removeAll { $0.isDeleted } }
                arrays = arrays.map { $0.filter { !names.contains($0) } }
                // Views draw before the user's next gesture.
                withObservationTracking {
                    _ = boards.map { $0[form] }
                } onChange: {
                }
            case 2:
                // A binding gets the array, edits it and sets it.
                let copy = board[form]
                let order = moved(copy.indices.map(String.init), source, to: place)
                board[form] = order.compactMap { Int($0) }.map { copy[$0] }
                arrays[side] = moved(arrays[side], source, to: place)
            case 3:
                board[form] = board[form].enumerated().filter { !source.contains($0.offset) }.map(\.element)
                arrays[side] = arrays[side].enumerated().filter { !source.contains($0.offset) }.map(\.element)
            case 4:
                for card in newCards() {
                    context.insert(card)
                    if place % 2 == 0 { card.board = board } else { board.storedChildren?.append(card) }
                    arrays[side].append(card.name)
                }
            case 5:
                for card in source.map({ board[form][$0] }) { card.board = boards[1 - side] }
                arrays[side].removeAll(where: names.contains)
                arrays[1 - side] += names
                // A row that came back before it had a key there would return to its old place.
                boards[1 - side].list(form).backfill()
            case 6:
                for card in source.map({ board[form][$0] }) { card.board = nil }
                arrays[side].removeAll(where: names.contains)
            default:
                board.storedChildren?.removeAll { names.contains($0.name) }
                arrays[side].removeAll(where: names.contains)
            }
        }
    }

    @Test(arguments: [Form.cascading, .shared, .direct], [8, 36]) func randomEditsMatchPlainArrays(
        form: Form, size: Int
    ) throws {
        let run = try Run(form, size: size)
        for step in 0..<rounds(16_000 / size) {
            if step % 30 == 4 {
                try run.editDuringAnotherSave()
            } else if step % 10 == 9 {
                // Items that are in no list would slow the counting down.
                for card in try run.context.all(Card.self) where !run.arrays.joined().contains(card.name) {
                    run.context.delete(card)
                }
                try run.settle()
            } else {
                let before = try StoredState(run.context)
                // An edit gives keys to the rows that were only given their owner.
                let keyless = run.boards.flatMap { $0[form] }.filter {
                    form == .direct && $0.position.isEmpty
                }
                let allowed = run.edit()
                // With no willSave, an edit also deletes what earlier ones detached.
                let written = try StoredState(run.context).differences(from: before).filter { name in
                    !keyless.contains { $0.name == name }
                }
                try #require(
                    written.count { !Runtime.isIOS17 || run.arrays.joined().contains($0) && form != .shared }
                        <= allowed, "step \(step)")
            }
            try #require(run.boards.map { $0[form].map(\.name) } == run.arrays, "step \(step)")
        }
    }
}
