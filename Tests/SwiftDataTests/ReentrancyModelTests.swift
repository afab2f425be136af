import Foundation
import OrderingCore
import TestSupport
import Testing

@testable import SwiftData

/// Observers, `willSave` handlers and `deinit`s use two contexts at random, in the middle of each other's work.
@Suite struct ReentrancyModelTests {
    struct Row: Equatable {
        var value = 0
        var parent: Int?
    }

    /// A context, and a naive record of its unsaved changes.
    final class Side {
        enum Change {
            case insert(Int)
            case value(Int, Int)
            case parent(Int, Int?)
            case delete(Int)
        }

        let context: ModelContext
        var changes: [Change] = []
        var saveDepth = 0
        var held: [Cell] = []

        init(_ context: ModelContext) { self.context = context }

        var deleted: Set<Int> {
            Set(changes.compactMap { if case .delete(let key) = $0 { key } else { nil } })
        }

        /// A deleted row stays in relationships until the save.
        func rows(over stored: [Int: Row], afterSave: Bool = false) -> [Int: Row] {
            var rows = stored
            for change in changes {
                switch change {
                case .insert(let key): rows[key] = Row()
                case .value(let key, let value): rows[key]?.value = value
                case .parent(let key, let parent): rows[key]?.parent = parent
                case .delete(let key): if afterSave { rows[key] = nil }
                }
            }
            return rows.mapValues {
                Row(value: $0.value, parent: $0.parent.flatMap { rows[$0] == nil ? nil : $0 })
            }
        }
    }

    final class World: @unchecked Sendable {
        let sides: [Side]
        var stored: [Int: Row] = [:]
        /// How many more callbacks may act in this step.
        var budget = 0
        var acts: [String: Int] = [:]
        private var random: SplitMix64
        private var history: [String] = []
        /// Counts the edits, saves and rollbacks, and so gives each a number of its own.
        private var clock = 0

        init(_ contexts: [ModelContext], seed: UInt64) {
            sides = contexts.map(Side.init)
            random = SplitMix64(seed: seed)
        }

        func callback(_ kind: String) {
            #expect(!Callbacks.areDeferred, "A \(kind) ran inside an operation.")
            guard budget > 0 else { return }
            budget -= 1
            acts[kind, default: 0] += 1
            #expect(throws: Never.self) { for _ in 0..<2 { try act() } }
        }

        func act() throws {
            noteCommits()
            let side = sides[Int(random.next() % 2)]
            switch random.next() % 16 {
            case 0, 1:
                let key = tick()
                record(.insert(key), in: side)
                side.context.insert(Cell(key))
            case 2, 3, 4:
                guard let cell = try pick(in: side) else { return }
                let key = cell.key
                let value = tick()
                // Its observers run before the value is stored.
                cell.value = value
                if cell.hasChanges { record(.value(key, value), in: side) }
            case 5, 6, 7:
                let parent = random.next() % 4 == 0 ? nil : try pick(in: side)
                guard let cell = try pick(in: side), parent.map({ isLive($0, in: side) }) ?? true else {
                    return
                }
                record(.parent(cell.key, parent?.key), in: side)
                cell.parent = parent
            case 8:
                guard let cell = try pick(in: side) else { return }
                record(.delete(cell.key), in: side)
                side.context.delete(cell)
            case 9:
                note("rollback", in: side)
                side.changes = []
                side.context.rollback()
            case 10:
                _ = exchange(&side.held, with: [])
            case 11, 12:
                try check(side)
            default:
                try save(side)
            }
        }

        func save(_ side: Side) throws {
            side.saveDepth += 1
            try side.context.save()
            noteCommits()
            side.saveDepth -= 1
        }

        /// Compares a context with the naive rows, unless a callback changed something during the read.
        func check(_ side: Side) throws {
            let start = clock
            let rows = side.rows(over: stored)
            let deleted = side.deleted
            // A row that was moved here and deleted elsewhere may stay, marked as deleted, until the save.
            let lost = side.changes.compactMap {
                if case .parent(let key, _) = $0, rows[key] == nil { key } else { nil }
            }
            let found = try side.context.all(Cell.self).map { cell in
                let children = cell.children.filter { !(lost.contains($0.key) && $0.isDeleted) }
                return "\(cell.key) \(cell.value) \(cell.parent?.key ?? 0) \(children.map(\.key).sorted())"
            }
            guard clock == start else { return }
            acts["check", default: 0] += 1
            let expected = rows.filter { !deleted.contains($0.key) }.map { key, row in
                "\(key) \(row.value) \(row.parent ?? 0) \(rows.filter { $1.parent == key }.keys.sorted())"
            }
            try #require(found.sorted() == expected.sorted(), "\(name(of: side)) after \(history.suffix(40))")
        }

        /// A save has committed once its context is clean, which a callback can see before the save returns.
        private func noteCommits() {
            for side in sides where side.saveDepth > 0 && !side.context.hasChanges && !side.changes.isEmpty {
                note("commit", in: side)
                stored = side.rows(over: stored, afterSave: true)
                side.changes = []
            }
        }

        private func pick(in side: Side) throws -> Cell? {
            var cells = try side.context.fetch(FetchDescriptor(sortBy: [SortDescriptor(\Cell.key)]))
            // No callback may act between the choice and the caller's edit, or read inside the tracking.
            return withoutActs {
                defer { cells = [] }
                guard let cell = cells.randomElement(using: &random) else { return nil }
                side.held += cells.filter { random.next() % ($0 === cell ? 2 : 8) == 0 }
                if Bool.random(using: &random) {
                    observe {
                        (cell.value, cell.children, cell.isDeleted)
                    } onChange: { [weak self] in
                        self?.callback("observer")
                    }
                }
                return isLive(cell, in: side) ? cell : nil
            }
        }

        private func isLive(_ cell: Cell, in side: Side) -> Bool {
            withoutActs { side.rows(over: stored, afterSave: true)[cell.key] != nil }
        }

        private func withoutActs<Value>(_ body: () -> Value) -> Value {
            let allowed = exchange(&budget, with: 0)
            defer { budget = allowed }
            return body()
        }

        private func record(_ change: Side.Change, in side: Side) {
            note("\(change)", in: side)
            side.changes.append(change)
        }

        private func note(_ event: String, in side: Side) {
            clock += 1
            history.append("\(name(of: side)) \(event)")
        }

        private func name(of side: Side) -> String { side === sides[0] ? "A" : "B" }

        private func tick() -> Int {
            clock += 1
            return clock
        }
    }

    /// One seed in four has two containers on a file, as two processes would.
    @Test(arguments: UInt64(0)..<rounds(25)) func whatCallbacksDoLasts(seed: UInt64) throws {
        let file = seed % 4 == 0 ? try TemporaryStore() : nil
        let first = try file?.open(Cell.self) ?? .inMemory(Cell.self)
        let world = World([first, try file?.open(Cell.self) ?? first.sibling()], seed: seed)
        let handlers = world.sides.map {
            NotificationCenter.default.addObserver(
                forName: ModelContext.willSave, object: $0.context, queue: nil
            ) { _ in
                world.callback("willSave handler")
            }
        }
        defer { handlers.forEach(NotificationCenter.default.removeObserver) }
        try Cell.$onRelease.withValue(Cell.Hook { world.callback("deinit") }) {
            for step in 0..<120 {
                world.budget = 4
                try world.act()
                world.budget = 0
                if step % 5 == 0 { try world.sides.forEach(world.check) }
            }
            for side in world.sides {
                try world.save(side)
                #expect(!side.context.hasChanges)
            }
            try world.check(Side(try file?.open(Cell.self) ?? first.sibling()))
        }
        #expect(world.acts.keys.sorted() == ["check", "deinit", "observer", "willSave handler"])
    }
}
