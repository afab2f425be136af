import Foundation
import OrderingCore
import StoreContract
import SwiftData

extension ModelContainer {
    /// Makes the positions of this container's lists repeat from run to run. It is for tests.
    ///
    /// Give each simulated device a seed of its own: two with one seed make equal keys. A list whose owner is not
    /// yet inserted uses the container that was seeded last on its thread, or else on any.
    public func seedPositions(_ seed: UInt64) {
        PositionMemory.of(self).seed(seed)
    }
}

/// The generators of the lists that a container edited last. Its contexts share them.
///
/// Losing one costs only key length, and the protection against interleaving with another device's run.
final class PositionMemory: Sendable {
    struct ListID: Equatable {
        let form: ObjectIdentifier
        let owner: PersistentIdentifier?
    }

    private final class Seeded {
        weak var memory: PositionMemory?
    }

    private static let byContainer = WeakTable<ModelContainer, PositionMemory>()
    private static let unseeded = PositionMemory()
    private static let threadKey: String = "OrderedRelationship.seeded"
    private static let lastSeeded = Locked(Seeded())

    private let generators = Locked(Generators())

    static func of(_ container: ModelContainer) -> PositionMemory {
        byContainer.value(for: container, making: PositionMemory.init)
    }

    /// The memory for a list that is in no container yet.
    static var beforeInsertion: PositionMemory {
        (Thread.current.threadDictionary[threadKey] as? Seeded)?.memory
            ?? lastSeeded.withLock { $0.memory } ?? unseeded
    }

    fileprivate func seed(_ seed: UInt64) {
        generators.withLock { $0 = Generators(seed: seed) }
        let seeded = Seeded()
        seeded.memory = self
        Thread.current.threadDictionary[Self.threadKey] = seeded
        Self.lastSeeded.withLock { $0.memory = self }
    }

    func positions(_ count: Int, between lower: Position?, and upper: Position?, in id: ListID) -> [Position]
    {
        generators.withLock { $0.positions(count, between: lower, and: upper, in: id) }
    }
}

/// One generator for each of the lists that were edited last.
private struct Generators {
    private static let capacity: Int = 64

    private var seeds: SplitMix64
    /// The one used last comes last.
    private var lists: [(id: PositionMemory.ListID, generator: PositionGenerator)] = []

    init(seed: UInt64 = .random(in: .min ... .max)) {
        seeds = SplitMix64(seed: seed)
    }

    mutating func positions(
        _ count: Int, between lower: Position?, and upper: Position?, in id: PositionMemory.ListID
    ) -> [Position] {
        if lists.last?.id != id { bringForward(id, between: lower, and: upper) }
        return lists[lists.count - 1].generator.positions(count, between: lower, and: upper)
    }

    /// Makes a list's generator the last, or a new one if it has none.
    private mutating func bringForward(
        _ id: PositionMemory.ListID, between lower: Position?, and upper: Position?
    ) {
        // An owner's identifier changes at its first save, but its list's keys do not.
        let offset: Int? =
            lists.lastIndex { $0.id == id }
            ?? lists.lastIndex { list in
                lower.map(list.generator.remembers) ?? false || upper.map(list.generator.remembers) ?? false
            }
        let generator: PositionGenerator =
            offset.map { lists.remove(at: $0).generator } ?? .init(seed: seeds.next())
        if lists.count == Self.capacity { lists.removeFirst() }
        lists.append((id, generator))
    }
}
