import Testing

@MainActor @Suite struct IntentConvergenceTests {
    @Test func devicesEndWithWhatEachMeant() async throws {
        for seed in ConvergenceTests.range(share: 2) {
            let history = PantryHistory(seed: seed)
            var faults: [String]
            do { faults = try await history.play() } catch { faults = ["\(error)"] }
            #expect(faults == [], "seed \(seed): \(history.log.joined(separator: "; "))")
        }
    }

    @Test func underCloudKitsRulesTheOracleFindsEachKindOfLoss() async throws {
        var faults = ""
        for seed in UInt64(0)..<16 {
            faults += try await PantryHistory(seed: seed, keepsIntent: false).play().joined()
        }
        for kind in ["is lost", "is in no list", "is doubled", "has a replaced"] {
            #expect(faults.contains(kind))
        }
    }
}
