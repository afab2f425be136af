import Foundation
import OrderedRelationship
import SwiftData

/// Shelves of boxes of jars, with cascading lists of both forms.
protocol PantryVersion: VersionedSchema {
    associatedtype Shelf: PantryShelf where Shelf.Item == Box
    associatedtype Box: PantryBox where Box.Item == Jar
    associatedtype Jar: PantryJar where Jar.Favorite == Shelf
}

protocol Named: PersistentModel {
    var name: String { get set }
    init()
}

protocol Placed: Named {
    var key: String { get }
}

protocol PantryShelf: Named {
    associatedtype Item: PersistentModel
    var role: String { get set }
    func list(linked: Bool) -> OrderedList<Item>
}

protocol PantryBox: Placed {
    associatedtype Item: PersistentModel
    var role: String { get set }
    var tags: [String] { get set }
    var stickerTexts: [String]? { get }
    func list(linked: Bool) -> OrderedList<Item>
}

protocol PantryJar: Placed {
    associatedtype Favorite: PersistentModel
    var label: String { get set }
    var width: Int { get set }
    var height: Int { get set }
    var weight: Int? { get set }
    var photo: Data? { get set }
    var favorites: [Favorite]? { get set }
}
