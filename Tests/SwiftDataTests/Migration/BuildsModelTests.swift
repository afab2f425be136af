import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Three builds open one file, and edit it, in a seeded order. A dictionary says what the newest must find.
@Suite struct BuildsModelTests {
    struct Row: Equatable {
        var isShelved = false
        var color = "red"
        var scan: Data?
        var labels = 0
    }

    @Test(arguments: 0..<UInt64(8)) func noBuildLosesAnothersData(seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        let store = try TemporaryStore()
        let types: [any PersistentModel.Type] = [
            OldBuild.Memo.self, RenamingBuild.Memo.self, NewBuild.Memo.self,
        ]
        var contexts: [Int: ModelContext] = [:]
        var expected: [String: Row] = [:]
        for step in 0..<40 {
            let build = Int.random(in: 0..<3, using: &random)
            if contexts[build] == nil || random.next() % 5 == 0 {
                contexts[build] = try store.open(types[build])
            }
            let context = try #require(contexts[build])
            let fresh = "memo \(step)"
            let title = random.next() % 3 == 0 ? nil : expected.keys.sorted().randomElement(using: &random)
            let deletes = random.next() % 4 == 0
            var row = title.flatMap { expected.removeValue(forKey: $0) } ?? Row()
            let model: any PersistentModel
            switch build {
            case 0:
                let memo =
                    try context.all(OldBuild.Memo.self).first { $0.title == title }
                    ?? context.saved(OldBuild.Memo(""))
                memo.title = fresh
                memo.shelf = OldBuild.Shelf()
                row.isShelved = true
                model = memo
            case 1:
                let memo =
                    try context.all(RenamingBuild.Memo.self).first { $0.heading == title }
                    ?? context.saved(RenamingBuild.Memo(""))
                memo.heading = fresh
                memo.place = nil
                row.isShelved = false
                model = memo
            default:
                let memo =
                    try context.all(NewBuild.Memo.self).first { $0.title == title }
                    ?? context.saved(NewBuild.Memo(""))
                row = Row(
                    isShelved: row.isShelved, color: fresh, scan: Data(fresh.utf8), labels: row.labels + 1)
                memo.title = fresh
                memo.color = row.color
                memo.scan = row.scan
                memo.labels?.append(NewBuild.Label(fresh))
                model = memo
            }
            if deletes { context.delete(model) } else { expected[fresh] = row }
            try context.save()
        }
        for context in [contexts[2], try store.open(NewBuild.Memo.self)].compactMap(\.self) {
            let rows = try context.all(NewBuild.Memo.self).map {
                (
                    $0.title,
                    Row(
                        isShelved: $0.shelf != nil, color: $0.color, scan: $0.scan,
                        labels: $0.labels?.count ?? 0)
                )
            }
            #expect(Dictionary(uniqueKeysWithValues: rows) == expected)
            #expect(try context.container.checkIntegrity() == [])
        }
        let files = try? FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external")
        #expect(files?.count ?? 0 == expected.values.compactMap(\.scan).count)
    }
}
