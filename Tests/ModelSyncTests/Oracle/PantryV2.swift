import Foundation
import ModelSync
import OrderedRelationship
import SwiftData
import TestSupport

/// It renames an attribute, a to-one and a many-to-many, adds an attribute, and turns an array into rows.
enum PantryV2: PantryVersion {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Shelf.self] }

    @Model final class Shelf: PantryShelf, SyncedModel {
        static var syncIdentity: [PartialKeyPath<Shelf>] { [\.role] }

        var name: String = ""
        var role: String = ""
        @Relationship(deleteRule: .cascade)
        @OrderedRelationship(itemClassName: "Box", arrayVariableName: "linked") var orderedBoxes:
            [BoxEntry]? = []
        @Relationship(deleteRule: .cascade, inverse: \Box.shelf)
        @OrderedRelationship(positionName: "position") var storedBoxes: [Box]? = []
        @Relationship(originalName: "fans", inverse: \Jar.favorites) var admirers: [Jar]? = []
        func list(linked: Bool) -> OrderedList<Box> { linked ? $linked : $boxes }
        init() {}
    }

    @Model final class Box: PantryBox, SyncedModel {
        static var syncIdentity: [PartialKeyPath<Box>] { [\.role] }

        var name: String = ""
        var role: String = ""
        var position: String = ""
        var tags: [String] = []
        var shelf: Shelf?
        var superitem: Shelf.BoxEntry?
        @Relationship(deleteRule: .cascade)
        @OrderedRelationship(itemClassName: "Jar", arrayVariableName: "linked") var orderedJars: [JarEntry]? =
            []
        @Relationship(deleteRule: .cascade, inverse: \Jar.crate)
        @OrderedRelationship(positionName: "position")
        var storedJars: [Jar]? = []
        @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedStickers: [OrderedSticker]? = []
        var stickerTexts: [String]? { stickers.map(\.text) }
        var key: String { superitem?.position ?? position }
        func list(linked: Bool) -> OrderedList<Jar> { linked ? $linked : $jars }
        init() {}
    }

    @Model final class Jar: PantryJar, SyncedModel {
        static var syncGroups: [[PartialKeyPath<Jar>]] { [[\.width, \.height]] }

        var name: String = ""
        var position: String = ""
        var width: Int = 0
        var height: Int = 0
        @Attribute(.externalStorage) var photo: Data?
        var favorites: [Shelf]? = []
        var superitem: Box.JarEntry?
        @Attribute(originalName: "note") var label: String = ""
        @Relationship(originalName: "box") var crate: Box?
        var weight: Int? = 0
        var key: String { superitem?.position ?? position }
        init() {}
    }

    @Model final class Sticker {
        var text: String = ""
        var token = UUID()
        var superitem: Box.OrderedSticker?
        init(_ text: String) { self.text = text }
    }
}

enum PantryPlan: SchemaMigrationPlan {
    static let stagedWeight = -1
    static var schemas: [any VersionedSchema.Type] { [PantryV1.self, PantryV2.self] }
    static var stages: [MigrationStage] {
        [
            .custom(fromVersion: PantryV1.self, toVersion: PantryV2.self, willMigrate: nil) { context in
                for jar in try context.all(PantryV2.Jar.self) { jar.weight = stagedWeight }
                for box in try context.all(PantryV2.Box.self) {
                    box.$stickers.append(contentsOf: box.tags.map(PantryV2.Sticker.init))
                }
            }
        ]
    }
}
