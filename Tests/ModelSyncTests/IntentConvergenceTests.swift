import Foundation
import ModelSyncTesting
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Devices of two versions move, label and delete at random, are copied, and have their cloud restored.
@MainActor @Suite struct IntentConvergenceTests {
    /// The values that devices gave to something, and which of those each replaced on purpose.
    struct Versions<Value: Hashable> {
        var given: [String: Set<Value>] = [:]
        var replaced: [String: Set<Value>] = [:]

        mutating func note(from old: [String: Value], to new: [String: Value]) {
            for (name, value) in new where old[name] != value {
                given[name, default: []].insert(value)
                if let earlier = old[name] { replaced[name, default: []].insert(earlier) }
            }
        }

        /// The values that no device replaced.
        func latest(_ name: String) -> Set<Value> {
            given[name, default: []].subtracting(replaced[name] ?? [])
        }
    }

    @MainActor final class Run {
        var random: SplitMix64
        let cloud: SimulatedCloud
        var apps: [any AnyPantry] = []
        var backup: SimulatedCloud.Backup?
        var places = Versions<PantryView.Place>()
        var labels = Versions<String>()
        var created: [String] = []
        /// What a device deleted, and what a deletion reached on some device.
        var (deleted, reached) = (Set<String>(), Set<String>())
        /// By device: what it has made since it last pushed.
        var unsent: [Int: Set<String>] = [:]
        /// By device: what it showed after its last step, if that was an edit.
        var shown: [Int: PantryView] = [:]
        var log: [String] = []

        init(seed: UInt64, keepsIntent: Bool) async throws {
            random = SplitMix64(seed: seed)
            cloud = SimulatedCloud(seed: seed, keepsIntent: keepsIntent)
            func add<Version: PantryVersion>(_: Version.Type) throws {
                let device = try cloud.makeDevice(for: Version.Shelf.self)
                device.context.container.seedPositions(random.next())
                apps.append(
                    Pantry<Version>(device: device, linksBoxes: seed % 2 == 0, linksJars: seed / 2 % 2 == 0))
            }
            for _ in 0..<3 { try keepsIntent && number(2) == 0 ? add(PantryV2.self) : add(PantryV1.self) }
            for _ in 0..<3 { apps[0].makeShelf(name("S", on: 0)) }
            for box in 0..<4 { try apps[0].put(name("B", on: 0), in: "S\(box % 3)", at: 9) }
            for jar in 0..<8 { try apps[0].put(name("J", on: 0), in: "B\(3 + jar % 4)", at: 9) }
            let view = try apps[0].view()
            places.note(from: [:], to: view.places)
            labels.note(from: [:], to: view.labels)
            try await cloud.settle()
            unsent = [:]
        }

        func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }

        func name(_ kind: String, on index: Int) -> String {
            created.append("\(kind)\(created.count)")
            unsent[index, default: []].insert(created[created.count - 1])
            return created[created.count - 1]
        }

        func step() async throws {
            let index = number(apps.count)
            let (app, known) = (apps[index], shown.removeValue(forKey: index))
            switch number(50) {
            case 0..<10:
                log.append("\(index) pushes")
                try await app.device.push()
                unsent[index] = nil
            case 10..<20:
                log.append("\(index) pulls")
                try app.device.context.save()
                try await app.device.pull(limit: number(3) == 0 ? nil : 1 + number(6))
            case 20 where apps.count < 5:
                log.append("\(index) is copied")
                unsent[apps.count] = unsent[index]
                apps.append(try app.copy(in: cloud))
                apps[apps.count - 1].device.context.container.seedPositions(random.next())
            case 21, 22:
                log.append(backup == nil ? "backup" : "restore")
                if let backup { try await cloud.restore(backup) } else { backup = try await cloud.backUp() }
            default:
                let before = try known ?? app.view()
                try edit(index, before)
                if number(2) == 0 { try app.device.context.save() }
                let after = try app.view()
                shown[index] = after
                places.note(from: before.places, to: after.places)
                labels.note(from: before.labels, to: after.labels)
            }
        }

        func edit(_ index: Int, _ view: PantryView) throws {
            func pick(_ kind: String) -> String? {
                view.stored.filter { $0.hasPrefix(kind) }.randomElement(using: &random)
            }
            let (kind, ownerKind) = number(3) == 0 ? ("B", "S") : ("J", "B")
            guard let owner = pick(ownerKind) else { return apps[index].makeShelf(name("S", on: index)) }
            let item = pick(kind).flatMap { view.places[$0] == nil ? nil : $0 }
            let choice = number(16)
            if choice < 3 {
                let victim = choice == 0 ? item ?? owner : owner
                log.append("\(index) deletes \(view.contents(of: victim))")
                deleted.insert(victim)
                // No other device has seen these, so none can mean to keep them.
                deleted.formUnion(unsent[index, default: []].intersection(view.contents(of: victim)))
                reached.formUnion(view.contents(of: victim))
                try apps[index].delete(victim, from: number(2) == 0 ? view.places[victim]?.owner : nil)
            } else if choice < 5, let jar = pick("J") {
                log.append("\(index) labels \(jar)")
                try apps[index].label(jar, "\(log.count)")
            } else {
                let moved = (choice < 8 ? nil : item) ?? name(kind, on: index)
                let destination = (choice < 13 ? nil : view.places[moved]?.owner) ?? owner
                log.append("\(index) puts \(moved) in \(destination)")
                try apps[index].put(moved, in: destination, at: number(3))
            }
        }

        /// Plays the history, and returns what is wrong at its end.
        func faults() async throws -> [String] {
            for _ in 0..<40 { try await step() }
            try await cloud.settle()
            let views = try apps.map { try $0.view() }
            let (view, stored, strays) = (views[0], Set(views[0].stored), try apps[0].strays())
            var faults = views.allSatisfy { $0 == view } ? [] : ["the devices disagree"]
            if stored.count < view.stored.count || view.lists.values.joined().count > view.places.count {
                faults.append("a row is doubled")
            }
            for name in created {
                if !stored.contains(name) {
                    let wentWithItsList = places.latest(name).contains {
                        deleted.contains($0.owner) || !stored.contains($0.owner)
                    }
                    if !deleted.contains(name) && !wentWithItsList { faults.append("\(name) is lost") }
                } else if let place = view.places[name] {
                    if places.given[name]?.contains(place) != true {
                        faults.append("\(name) is where no device put it")
                    }
                } else if !name.hasPrefix("S") && !strays.contains(name) {
                    faults.append("\(name) is in no list, and is no stray")
                }
                if let label = view.labels[name], !reached.contains(name),
                    !labels.latest(name).contains(label)
                {
                    faults.append("\(name) has an outdated label")
                }
            }
            return faults
        }
    }

    @Test func devicesEndWithWhatEachMeant() async throws {
        for seed in ConvergenceTests.range(share: 2) {
            let run = try await Run(seed: seed, keepsIntent: true)
            let faults = try await run.faults()
            #expect(faults.isEmpty, "seed \(seed): \(run.log.joined(separator: "; "))")
        }
    }

    /// Histories that once went wrong, and that are too rare for the first seeds.
    @Test(
        arguments: [311, 619, 1_661, 2_921, 11_916, 22_037, 24_220, 27_795, 37_127, 46_855, 85_066]
            as [UInt64])
    func rareHistoriesEndWell(
        seed: UInt64
    )
        async throws
    {
        #expect(try await Run(seed: seed, keepsIntent: true).faults() == [])
    }

    @Test func withoutTheGuaranteesDevicesAgreeAndTheSameHistoriesLoseWork() async throws {
        var faults: [String] = []
        for seed in UInt64(0)..<12 { faults += try await Run(seed: seed, keepsIntent: false).faults() }
        #expect(faults.contains { $0.hasSuffix("is lost") })
        #expect(!faults.contains("the devices disagree"))
    }
}
