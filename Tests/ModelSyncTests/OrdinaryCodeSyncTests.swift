import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Edits that bypass the list's handle, seen from another device.
@MainActor @Suite struct OrdinaryCodeSyncTests {
    func board(_ name: String, on device: SimulatedDevice) throws -> Board {
        try device.context.only(Board.self) { $0.name == name }
    }

    @Test(.disabled(if: Runtime.isIOS17, "Keys wait for the next edit."), arguments: Rule.allCases)
    func rowsThatWereGivenAnOwnerAreLastEverywhere(rule: Rule) async throws {
        let pair = try await Pair(rule, .direct, "A B")
        try pair.list(pair.one, "Q").append(Card("X"))
        #expect(try await pair.settled("Q") == "X")
        let owner = try board("P", on: pair.one)
        for card in [Card](named: "C D") + [try pair.card("X", on: pair.one)] {
            pair.one.context.insert(card)
            card.board = owner
        }
        try pair.one.context.save()
        #expect(try await pair.settled() == "A B C D X")
        try pair.card("X", on: pair.other).name = "Y"
        #expect(try await pair.settled() == "A B C D Y")
    }

    @Test(arguments: Rule.allCases, [Form.cascading, .direct])
    func mergingADuplicateOnBothDevicesKeepsEveryRow(rule: Rule, form: Form) async throws {
        let pair = try await Pair(rule, form, "A B")
        try pair.list(pair.one, "Q").append(contentsOf: [Card](named: "X Y"))
        #expect(try await pair.settled("Q") == "X Y")
        try pair.list(pair.other, "Q").append(Card("Z"))
        var orders: [String] = []
        for device in [pair.one, pair.other] {
            try pair.list(device).merge(pair.list(device, "Q"))
            orders.append(try pair.list(device).elements.names)
        }
        #expect(try await pair.settled() == orders[1])
        #expect(orders[1].filter("AB".contains) == "AB")
        #expect(orders[1].filter("XYZ".contains) == "XYZ")
        #expect(orders[0].filter(\.isLetter) == orders[1].filter("ABXY".contains))
    }
}
