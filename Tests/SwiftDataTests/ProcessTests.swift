import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing
import WorkerSupport

@Suite(.serialized) struct ProcessTests {
    @Test func aKilledWriterLosesNoSaveAndShowsNoHalf() throws {
        let store = try TemporaryStore()
        var random = SplitMix64(seed: 1)
        var saves = 0
        for _ in 0..<rounds(200) {
            let lines = try Worker("post", store.url.path, "a", "1000000").kill(
                after: .microseconds(.random(in: 0..<40_000, using: &random)))
            let returned = try lines.last.map { try #require(Int($0)) } ?? saves
            let context = try store.open(Ledger.self)
            let ledger = try context.all(Ledger.self).first
            saves = ledger?.saves ?? 0
            try #require(saves == returned || saves == returned + 1)
            try #require(
                try context.fetchCount(FetchDescriptor(predicate: #Predicate<Posting> { $0.ledger != nil }))
                    == 3 * saves)
            try #require(ledger?.receipt == ledger.map { _ in Data("\(saves)".utf8) })
        }
        #expect(saves > 0)
    }

    @Test func aKilledMigrationLeavesAWholeStore() throws {
        let original = try TemporaryStore()
        do {
            let context = try original.open(TripsV1.Trip.self)
            for number in 0..<60 {
                context.insert(TripsV1.Trip("\(number / 2)", day: Double(number), stops: ["a", "b"]))
            }
            try context.save()
        }
        let bytes = try Data(contentsOf: original.url)
        let duration = try ContinuousClock().measure { _ = try Worker("migrate", original.url.path).finish() }
        var random = SplitMix64(seed: 2)
        var interrupted = 0
        for _ in 0..<rounds(200) {
            let store = try TemporaryStore()
            try bytes.write(to: store.url)
            let delay = min(duration, .milliseconds(100)) * Double.random(in: 0...1, using: &random)
            let lines = try Worker("migrate", store.url.path).kill(after: delay)
            if let old = try? store.open(TripsV1.Trip.self) {
                interrupted += 1
                try #require(
                    try old.all(TripsV1.Trip.self).map(\.stops.count) == Array(repeating: 2, count: 60))
                try #require(lines.isEmpty)
            } else {
                let trips = try store.open(TripsV3.Trip.self).all(TripsV3.Trip.self)
                try #require(trips.map { $0.stops.count + $0.stopCount } == Array(repeating: 8, count: 30))
            }
        }
        #expect(interrupted > 0)
    }

    @Test func fourProcessesWriteAtOnce() throws {
        let store = try TemporaryStore()
        let workers = try (0..<4).map { try Worker("post", store.url.path, "\($0)", "150") }
        for worker in workers { #expect(try worker.finish() == (1...150).map(String.init)) }
        #expect(
            try store.open(Ledger.self).all(Ledger.self).map { $0.postings?.count } == [450, 450, 450, 450])
    }
}
