import Foundation
import ModelSync
import OrderedRelationship
import SwiftData
import TestSupport

enum ErrandsV1: VersionedSchema {
    static let versionIdentifier = Schema.Version(1, 0, 0)
    static var models: [any PersistentModel.Type] { [Note.self, Tag.self] }

    @Model final class Note {
        var title = ""
        var lines: [String] = []
        var amount = "0"
        var price = 0
        @Relationship(inverse: \Tag.notes) var tags: [Tag]? = []
        init() {}
    }

    @Model final class Tag {
        var notes: [Note]? = []
        init() {}
    }
}

/// Its stage fills a new attribute, changes one in place and another's type, and turns the lines into rows of three
/// kinds of list. It also renames a many-to-many.
enum ErrandsV2: VersionedSchema {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Note.self, Tag.self, Reminder.self] }

    @Model final class Note {
        var title = ""
        var lines: [String] = []
        var amount = 0
        var price = 0
        var rating = 0
        var uid = UUID()
        @Relationship(originalName: "tags", inverse: \Tag.notes) var labels: [Tag]? = []
        @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedItems: [OrderedItem]? = []
        @Relationship(deleteRule: .cascade, inverse: \Item.note)
        @OrderedRelationship(positionName: "position")
        var storedSteps: [Item]? = []
        init() {}
    }

    @Model final class Tag {
        var notes: [Note]? = []
        init() {}
    }

    @Model final class Item {
        var text = ""
        var position = ""
        var made = Date()
        var note: Note?
        var superitem: Note.OrderedItem?
        init(_ text: String) { self.text = text }
    }

    @Model final class Reminder {
        var text = ""
        var position = ""
        init(_ text: String) { self.text = text }
    }
}

enum ErrandsPlan: SchemaMigrationPlan {
    /// What the stage found in the new attribute and the new list of each note.
    @TaskLocal static var findings: AsyncStream<String>.Continuation?

    static var schemas: [any VersionedSchema.Type] { [ErrandsV1.self, ErrandsV2.self] }
    static var stages: [MigrationStage] {
        nonisolated(unsafe) var amounts: [String: Int] = [:]
        return [
            .custom(fromVersion: ErrandsV1.self, toVersion: ErrandsV2.self) { context in
                for note in try context.all(ErrandsV1.Note.self) {
                    amounts[note.title] = Int(note.amount)
                    note.price *= 100
                }
            } didMigrate: { context in
                for note in try context.all(ErrandsV2.Note.self) {
                    findings?.yield("\(note.rating) \(note.items.map(\.text).joined())")
                    note.rating = 3
                    note.amount = amounts[note.title] ?? 0
                    note.$items.append(contentsOf: note.lines.map(ErrandsV2.Item.init))
                    note.steps = note.lines.map(ErrandsV2.Item.init)
                    OrderedList(in: context, by: \ErrandsV2.Reminder.position).append(
                        contentsOf: note.lines.map(ErrandsV2.Reminder.init))
                }
            }
        ]
    }
}
