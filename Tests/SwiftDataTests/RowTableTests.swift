import OrderingCore
import Testing

@testable import SwiftData

@Suite struct RowTableTests {
    final class Model {}

    @Test(arguments: [1, 16, 1 << 40] as [Int64]) func itMatchesADictionaryOfTheLiveModels(stride: Int64) {
        var random = SplitMix64(seed: 7)
        let table = RowTable()
        var live: [Int64: Model] = [:]
        for _ in 0..<20_000 {
            let rowID = Int64.random(in: 1...500, using: &random) * stride
            switch Int.random(in: 0..<100, using: &random) {
            case 0:
                #expect(table.prune().count == live.count)
                #expect(table.usedCount == live.count)
            case ..<20:
                live[rowID] = nil
            case ..<30:
                table.remove(at: rowID)
                withExtendedLifetime(live.removeValue(forKey: rowID)) { #expect(table[rowID] == nil) }
            case ..<60:
                let model = Model()
                live[rowID] = model
                table.set(model, at: rowID)
            default:
                #expect(table[rowID] === live[rowID])
            }
        }
        #expect(table[0] == nil)
    }
}
