import Testing

@MainActor @Suite struct IntentConvergenceTests {
    @Test func devicesEndWithWhatEachMeant() async throws {
        for seed in ConvergenceTests.range(share: 5) {
            let history = PantryHistory(seed: seed)
            var faults: [String]
            do { faults = try await history.play() } catch { faults = ["\(error)"] }
            #expect(faults == [], "seed \(seed): \(history.log.joined(separator: "; "))")
        }
    }

    @Test func underCloudKitsRulesTheOracleFindsEachKindOfLoss() async throws {
        var unseen = ["is lost", "is in no list", "is doubled", "has a replaced"]
        for seed in UInt64(0)..<32 where !unseen.isEmpty {
            let faults = try await PantryHistory(seed: seed, keepsIntent: false).play().joined()
            unseen.removeAll(where: faults.contains)
        }
        #expect(unseen == [])
    }
}
