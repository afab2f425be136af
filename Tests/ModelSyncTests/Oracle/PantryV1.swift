import Foundation
import ModelSync
import OrderedRelationship
import SwiftData

enum PantryV1: PantryVersion {
    static let versionIdentifier = Schema.Version(1, 0, 0)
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
        @Relationship(inverse: \Jar.favorites) var fans: [Jar]? = []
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
        @Relationship(deleteRule: .cascade, inverse: \Jar.box) @OrderedRelationship(positionName: "position")
        var storedJars: [Jar]? = []
        var stickerTexts: [String]? { nil }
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
        var note: String = ""
        var box: Box?
        var label: String {
            get { note }
            set { note = newValue }
        }
        var weight: Int? {
            get { nil }
            set {}
        }
        var key: String { superitem?.position ?? position }
        init() {}
    }
}
