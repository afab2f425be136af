import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport

/// A device's pantry, by names: those of shelves start with S, of boxes with B, and of jars with J.
@MainActor protocol AnyPantry {
    var device: SimulatedDevice { get }
    var isUpgraded: Bool { get }
    func view() throws -> PantryView
    func makeShelf(_ name: String)
    /// Makes the shelf and the box that every new device starts with, which have identities.
    func seed()
    /// Moves a box or a jar, or makes it.
    func put(_ name: String, in owner: String, at offset: Int) throws
    /// Deletes through the list if an owner is given, and through the context if not.
    func delete(_ name: String, from owner: String?) throws
    func set(_ field: PantryView.Field, of jar: String, to number: Int) throws
    func toggleFavorite(_ jar: String, _ shelf: String) throws
    func moved(to device: SimulatedDevice) -> any AnyPantry
    func upgraded(in cloud: SimulatedCloud) throws -> any AnyPantry
}

struct PantryView: Equatable {
    enum Field: CaseIterable {
        case label, size, photo, weight, owner, place
    }

    struct Slot: Hashable {
        let name: String
        let field: Field
    }

    var stored: [String] = []
    var lists: [String: [String]] = [:]
    var values: [Slot: String] = [:]
    var favorites: Set<String> = []
    var stickers: [String: [String]] = [:]

    /// What the first version has too.
    var common: PantryView {
        PantryView(
            stored: stored, lists: lists, values: values.filter { $0.key.field != .weight },
            favorites: favorites)
    }

    /// A row can show twice while an undo that restored it is unsaved.
    func count(of name: String) -> Int {
        stored.count { $0 == name }
    }

    subscript(name: String, field: Field) -> String? {
        get { values[Slot(name: name, field: field)] }
        set { values[Slot(name: name, field: field)] = newValue }
    }
}

@MainActor struct Pantry<Version: PantryVersion>: AnyPantry {
    let device: SimulatedDevice
    let linksBoxes: Bool
    let linksJars: Bool

    var context: ModelContext { device.context }
    var isUpgraded: Bool { Version.self == PantryV2.self }

    func find<Model: Named>(_ name: String) throws -> Model? {
        try context.all(Model.self).first { $0.name == name }
    }

    func make<Model: Named>(_ name: String) -> Model {
        let model = Model()
        model.name = name
        if let box = model as? Version.Box, !isUpgraded { box.tags = PantryOracle.tags }
        return model
    }

    func boxes(_ owner: String) throws -> OrderedList<Version.Box>? {
        try (find(owner) as Version.Shelf?)?.list(linked: linksBoxes)
    }

    func jars(_ owner: String) throws -> OrderedList<Version.Jar>? {
        try (find(owner) as Version.Box?)?.list(linked: linksJars)
    }

    func view() throws -> PantryView {
        var view = PantryView()
        func add(_ owner: String, _ items: [some Placed]) {
            view.stored.append(owner)
            view.lists[owner] = items.map(\.name)
            for item in items {
                view[item.name, .owner] = owner
                view[item.name, .place] = "\(owner) \(item.key)"
            }
        }
        for shelf in try context.all(Version.Shelf.self) {
            add(shelf.name, shelf.list(linked: linksBoxes).elements)
        }
        for box in try context.all(Version.Box.self) {
            add(box.name, box.list(linked: linksJars).elements)
            view.stickers[box.name] = box.stickerTexts
        }
        for jar in try context.all(Version.Jar.self) {
            view.stored.append(jar.name)
            view[jar.name, .label] = jar.label
            view[jar.name, .size] = "\(jar.width) by \(jar.height)"
            view[jar.name, .photo] = "\(jar.photo?.count ?? 0)"
            view[jar.name, .weight] = jar.weight.map { "\($0)" }
            view.favorites.formUnion(
                (jar.favorites ?? []).filter { !$0.isDeleted }.map { jar.name + $0.name })
        }
        view.stored.sort()
        return view
    }

    func makeShelf(_ name: String) {
        context.insert(make(name) as Version.Shelf)
    }

    func seed() {
        let shelf: Version.Shelf = make("S")
        let box: Version.Box = make("B")
        shelf.role = "default"
        box.role = "default"
        context.insert(shelf)
        shelf.list(linked: linksBoxes).append(box)
    }

    func put(_ name: String, in owner: String, at offset: Int) throws {
        func put<Item: Placed>(_ list: OrderedList<Item>?) throws {
            guard let list else { return }
            guard let item: Item = try find(name) else {
                return list.insert(make(name), at: min(offset, list.count))
            }
            list.move([item], before: list.elements.filter { $0.name != name }.dropFirst(offset).first)
        }
        try name.hasPrefix("B") ? put(boxes(owner)) : put(jars(owner))
    }

    func delete(_ name: String, from owner: String?) throws {
        func delete<Item: Named>(_ list: OrderedList<Item>?) throws {
            guard let item: Item = try find(name) else { return }
            if let list { list.delete(item) } else { context.delete(item) }
        }
        switch name.first {
        case "S": try delete(OrderedList<Version.Shelf>?.none)
        case "B": try delete(owner.flatMap(boxes))
        default: try delete(owner.flatMap(jars))
        }
    }

    func set(_ field: PantryView.Field, of name: String, to number: Int) throws {
        guard let jar: Version.Jar = try find(name) else { return }
        switch field {
        case .size where number.isMultiple(of: 2): jar.width = number
        case .size: jar.height = number
        case .photo: jar.photo = Data(count: 1_100 + number)
        case .weight: jar.weight = number
        default: jar.label = "label \(number)"
        }
    }

    func toggleFavorite(_ name: String, _ shelfName: String) throws {
        guard let jar: Version.Jar = try find(name), let shelf: Version.Shelf = try find(shelfName) else {
            return
        }
        let old = jar.favorites ?? []
        jar.favorites = old.contains(shelf) ? old.filter { $0 !== shelf } : old + [shelf]
    }

    func moved(to device: SimulatedDevice) -> any AnyPantry {
        Pantry(device: device, linksBoxes: linksBoxes, linksJars: linksJars)
    }

    func upgraded(in cloud: SimulatedCloud) throws -> any AnyPantry {
        let successor = try cloud.upgrade(device, to: PantryOracle.schemas[1], migrationPlan: PantryPlan.self)
        return Pantry<PantryV2>(device: successor, linksBoxes: linksBoxes, linksJars: linksJars)
    }
}
