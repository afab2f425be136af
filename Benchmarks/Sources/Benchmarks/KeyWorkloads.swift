import Foundation
import OrderedRelationship
import SwiftData

/// Sequences of list edits, and the keys that they make.
struct KeyWorkload {
    /// Removes a range, and then inserts some elements at an index.
    struct Edit {
        var removed: Range<Int> = 0..<0
        let index: Int
        var count: Int = 1
    }

    static let header: String = "| Workload | Mean / longest key | Limit | Met |\n|---|--:|--:|---|"

    let name: String
    let limit: (mean: Int, longest: Int)
    let edits: [Edit]

    static var synthetic: [KeyWorkload] {
        let pair: [Edit] = [Edit(index: 0, count: 2)]
        let moves: [Edit] = (0..<100_000).map { _ in
            let source: Int = .random(in: 0..<1_000)
            return Edit(removed: source..<source + 1, index: .random(in: 0..<1_000))
        }
        return [
            KeyWorkload(name: "10,000 appends", limit: (22, 22), edits: (0..<10_000).map { Edit(index: $0) }),
            KeyWorkload(
                name: "10,000 prepends", limit: (22, 22), edits: (0..<10_000).map { _ in Edit(index: 0) }),
            KeyWorkload(
                name: "10,000 inserts at index 1", limit: (30, 30),
                edits: pair + (0..<10_000).map { _ in Edit(index: 1) }),
            KeyWorkload(
                name: "10,000 inserts mid-list, each after the last", limit: (30, 30),
                edits: pair + (1...10_000).map { Edit(index: $0) }),
            KeyWorkload(
                name: "1,000 inserts, each between the last two", limit: (220, 400),
                edits: pair + (1...1_000).map { Edit(index: $0 / 2 + 1) }),
            KeyWorkload(
                name: "100,000 random moves in 1,000 rows", limit: (40, 75),
                edits: [Edit(index: 0, count: 1_000)] + moves),
        ]
    }

    /// Reads editing traces, each line of which is `index removed inserted`.
    static func traces(in folder: URL) throws -> [KeyWorkload] {
        try [("sveltecomponent", (28, 95)), ("friendsforever", (39, 85)), ("seph-blog1", (82, 165))].map {
            name, limit in
            let text = try String(contentsOf: folder.appending(path: "\(name).txt"), encoding: .utf8)
            var length: Int = 0
            let edits: [Edit] = try text.split(whereSeparator: \.isNewline).filter {
                !$0.allSatisfy(\.isWhitespace)
            }.map { line in
                let words: [Substring] = line.split(whereSeparator: \.isWhitespace)
                let numbers: [Int] = words.compactMap { UInt32($0).map(Int.init) }
                try check(
                    words.count == 3 && numbers.count == 3 && numbers[0] + numbers[1] <= length,
                    "\(name).txt: '\(line)' is not an edit of the list")
                length += numbers[2] - numbers[1]
                return Edit(
                    removed: numbers[0]..<numbers[0] + numbers[1], index: numbers[0], count: numbers[2])
            }
            try check(length > 0, "\(name).txt leaves its list empty")
            return KeyWorkload(name: name, limit: limit, edits: edits)
        }
    }

    /// Returns the table's row, with how many keys were made and the time spent in the generator.
    func run() throws -> (row: String, keys: Int, seconds: Double) {
        var generator = PositionGenerator(seed: 1)
        var all: [Position] = []
        var list: [Int] = []
        var seconds: Double = 0
        for edit in edits {
            list.removeSubrange(edit.removed)
            guard edit.count > 0 else { continue }
            let lower: Position? = edit.index > 0 ? all[list[edit.index - 1]] : nil
            let upper: Position? = edit.index < list.count ? all[list[edit.index]] : nil
            let made: (seconds: Double, result: [Position]) = timed {
                generator.positions(edit.count, between: lower, and: upper)
            }
            seconds += made.seconds
            list.insert(contentsOf: all.count..<all.count + edit.count, at: edit.index)
            all += made.result
        }
        try check(zip(list, list.dropFirst()).allSatisfy { all[$0].key < all[$1].key }, name)
        let mean = Double(list.reduce(0) { $0 + all[$1].key.utf8.count }) / Double(list.count)
        let longest: Int = all.map(\.key.utf8.count).max() ?? 0
        let isMet: Bool = mean <= Double(limit.mean) && longest <= limit.longest
        return (
            "| \(name) | \(Int(mean.rounded())) / \(longest) | \(limit.mean) / \(limit.longest) | \(isMet ? "yes" : "**no**") |",
            all.count, seconds
        )
    }

    /// Applies the first edits to the macro's array on a store file, saving each, and describes what was written.
    func replay(_ count: Int) throws -> String {
        let store = try ScratchStore(Playlist.self)
        let context: ModelContext = try store.open()
        let playlist: Playlist = try Playlist.filled(0, in: context)
        var plain: [Int] = []
        var inserted: Int = 0
        let rows: Int = try SQLiteSpy.rowsWritten {
            for edit in edits.prefix(count) {
                let numbers: Range<Int> = inserted..<inserted + edit.count
                plain.replaceSubrange(edit.removed, with: numbers)
                playlist.songs.replaceSubrange(edit.removed, with: numbers.map(Song.init))
                inserted += edit.count
                try context.save()
            }
        }
        let reopened: ModelContext = try store.open()
        try check(
            reopened.fetch(FetchDescriptor<Playlist>()).first?.songs.map(\.name) == plain.map(label), "replay"
        )
        return
            "The first \(min(count, edits.count)) edits of \(name), on a linked list, insert \(inserted) items and remove "
            + "\(inserted - plain.count). They write \(rows) rows, and reopen in the right order."
    }
}
