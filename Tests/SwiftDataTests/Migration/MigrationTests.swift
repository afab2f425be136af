import Foundation
import SwiftData
import Synchronization
import TestSupport
import Testing
import WorkerSupport

@Suite struct MigrationTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func writeTrips() throws {
        let context = try store.open(Schema(versionedSchema: TripsV1.self))
        try context.saved(TripsV1.Trip("Alps", day: 2, stops: ["Bern"]))
        try context.saved(TripsV1.Trip("Alps", day: 1, stops: ["Chur", "Sion"]))
        try context.saved(TripsV1.Trip("Coast", day: 3, stops: []))
    }

    @Test func aPlanRunsThroughSeveralVersionsWithNothingLost() throws {
        try writeTrips()
        for _ in 0..<2 {
            let trips = try store.open(TripsV3.Trip.self, plan: TripPlan.self).all(TripsV3.Trip.self)
            #expect(
                trips.map { "\($0.name) \($0.departure.timeIntervalSinceReferenceDate) \($0.stopCount)" } == [
                    "Alps 1.0 3", "Coast 3.0 0",
                ])
            #expect(trips[0].stops.map(\.place).sorted() == ["Bern", "Chur", "Sion"])
        }
    }

    enum FailingPlan: SchemaMigrationPlan {
        static var schemas: [any VersionedSchema.Type] { [TripsV1.self, TripsV2.self] }
        static var stages: [MigrationStage] {
            [
                .custom(
                    fromVersion: TripsV1.self, toVersion: TripsV2.self, willMigrate: TripPlan.mergeDuplicates
                ) { _ in throw CancellationError() }
            ]
        }
    }

    @Test func aFailedMigrationLeavesTheStoreAsItWas() throws {
        try writeTrips()
        #expect(throws: CancellationError.self) { try store.open(TripsV2.Trip.self, plan: FailingPlan.self) }
        #expect(
            message { try store.open(TripsV2.Trip.self) }.contains(
                "Trip.name becomes unique, and the store has duplicates"))
        #expect(try store.open(TripsV1.Trip.self).all(TripsV1.Trip.self).count == 3)
    }

    @Test func goingBackwardIsRefused() throws {
        _ = try store.open(TripsV3.Trip.self, plan: TripPlan.self)
        #expect(throws: SwiftDataError.backwardMigration) {
            try store.open(TripsV2.Trip.self, plan: FailingPlan.self)
        }
        #expect(throws: SwiftDataError.backwardMigration) {
            try store.open(TripsV2.Trip.self, plan: TripPlan.self)
        }
        #expect(message { try store.open(TripsV1.Trip.self) }.contains("Trip.departure"))
    }

    @Test func aStoreOrSchemaThatIsNotInThePlanIsRefused() throws {
        try store.open(Toy.self).saved(Toy("Top"))
        #expect(throws: SwiftDataError.unknownSchema) {
            try store.open(TripsV3.Trip.self, plan: TripPlan.self)
        }
        #expect(throws: SwiftDataError.unknownSchema) { try store.open(Toy.self, plan: TripPlan.self) }
    }

    enum Before: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [Note.self] }
        @Model final class Note {
            var first = "1"
            var second = "2"
            var dropped = "gone"
            var rank: Int?
            var score = 7
            @Attribute(.externalStorage) var scan: Data? = Data([1])
            var tags: [Tag] = []
            var cover: Tag?
            init() {}
        }
        @Model final class Tag {
            var name = ""
            init(_ name: String) { self.name = name }
        }
    }

    enum Lightweight {
        @Model final class Note {
            @Attribute(originalName: "second") var first = ""
            @Attribute(originalName: "first") var second = ""
            var renamedWithoutNotice = "new"
            var rank = 5
            var token = UUID()
            var scan: Data?
            @Relationship(originalName: "tags", inverse: \Tag.notes) var labels: [Tag] = []
            @Relationship(originalName: "cover") var covers: [Tag] = []
            var toy: Toy?
            init() {}
        }
        @Model final class Tag {
            var name = ""
            var notes: [Note] = []
            init() {}
        }
    }

    func writeNotes() throws {
        let context = try store.open(Before.Note.self)
        let tag = Before.Tag("shared")
        for _ in 0..<2 {
            let note = try context.saved(Before.Note())
            note.tags = [tag]
            note.cover = Before.Tag("cover")
        }
        try context.save()
    }

    @Test func lightweightChangesAreInferred() throws {
        try writeNotes()
        let stale = try store.open(Before.Note.self)
        let notes = try store.open(Lightweight.Note.self).all(Lightweight.Note.self)
        #expect(
            notes.map { [$0.first, $0.second, $0.renamedWithoutNotice, "\($0.rank)"] }.last == [
                "2", "1", "new", "5",
            ])
        #expect(notes[0].scan == Data([1]))
        #expect(notes[0].labels[0].notes.count == 2)
        #expect(notes[1].covers.map(\.name) == ["cover"])
        #expect(try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external").isEmpty)
        #expect(message { try stale.saved(Before.Note()) }.contains("was migrated since it was opened"))
    }

    enum Retyped: VersionedSchema {
        static let versionIdentifier = Schema.Version(2, 0, 0)
        static var models: [any PersistentModel.Type] { [Note.self] }
        @Model final class Note {
            var score: String
            var rank: Int
            init() {
                score = ""
                rank = 0
            }
        }
    }

    enum Required {
        @Model final class Note {
            var rank: Int
            var cover: Before.Tag?
            init() { rank = 0 }
        }
    }

    enum Narrowed {
        @Model final class Note {
            @Relationship(inverse: \Tag.note) var tags: [Tag] = []
            init() {}
        }
        @Model final class Tag {
            var note: Note?
            init() {}
        }
    }

    enum RetypingPlan: SchemaMigrationPlan {
        static let scores = Mutex<[PersistentIdentifier: Int]>([:])
        static var schemas: [any VersionedSchema.Type] { [Before.self, Retyped.self] }
        static var stages: [MigrationStage] {
            let stage = MigrationStage.custom(fromVersion: Before.self, toVersion: Retyped.self) { context in
                for note in try context.all(Before.Note.self) {
                    scores.withLock { [id = note.id, score = note.score] in $0[id] = score }
                }
            } didMigrate: { context in
                let scores = scores.withLock { $0 }
                for note in try context.all(Retyped.Note.self) {
                    note.score = "\(scores[note.id] ?? 0) points"
                    note.rank = 1
                }
            }
            return [stage]
        }
    }

    @Test func whatCannotBeInferredNeedsACustomStage() throws {
        try writeNotes()
        #expect(
            message { try store.open(Retyped.Note.self, Before.Tag.self) }.contains(
                "Note.score changes its type"))
        #expect(message { try store.open(Required.Note.self) }.contains("Note.rank becomes required"))
        #expect(
            message { try store.open(Narrowed.Note.self) }.contains(
                "Tag.note is to-one, and a stored model has several"))
        let notes = try store.open(Retyped.Note.self, plan: RetypingPlan.self).all(Retyped.Note.self)
        #expect(notes.map(\.score) == ["7 points", "7 points"])
    }

    enum Modified {
        @Model final class Toy {
            @Attribute(hashModifier: "trimmed") var name = ""
            init() {}
        }
    }

    @Test func aHashModifierMakesAnotherVersion() throws {
        try store.open(Schema([Toy.self], version: Schema.Version(2, 0, 0))).saved(Toy("Top"))
        #expect(throws: SwiftDataError.backwardMigration) { try store.open(Modified.Toy.self) }
        #expect(
            try store.open(Schema([Modified.Toy.self], version: Schema.Version(3, 0, 0))).only(
                Modified.Toy.self
            ).name == "Top")
    }
}
