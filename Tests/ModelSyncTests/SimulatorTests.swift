import ModelSyncTesting
import SwiftData
import TestSupport
import Testing

/// Clouds take over the databases of those that have ended.
@MainActor @Suite struct SimulatorTests {
    @Model final class Memo {
        var text = ""
        init(_ text: String) { self.text = text }
    }

    func contextOfEndedCloud(with text: String) async throws -> ModelContext {
        let cloud = SimulatedCloud(seed: 1)
        let first = try cloud.makeDevice(for: Memo.self)
        let second = try cloud.makeDevice(for: Memo.self)
        first.context.insert(Memo(text))
        try await cloud.settle()
        return second.context
    }

    @Test func aCloudHasNothingOfAnEarlierOneAndLeavesAStoreThatIsStillHeld() async throws {
        let held = try await contextOfEndedCloud(with: "held").container
        for text in ["a", "b", "c"] {
            #expect(try await contextOfEndedCloud(with: text).all(Memo.self).map(\.text) == [text])
        }
        #expect(try ModelContext(held).all(Memo.self).map(\.text) == ["held"])
    }

    @Test func aStoreThatWasErasedIsNotUsedAgain() async throws {
        for text in ["a", "b", "c"] {
            let context = try await contextOfEndedCloud(with: text)
            #expect(try context.all(Memo.self).map(\.text) == [text])
            try context.container.erase()
        }
    }
}
