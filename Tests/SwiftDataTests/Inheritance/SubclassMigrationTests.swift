import Foundation
import SwiftData
import TestSupport
import Testing

private enum Plain: VersionedSchema {
    static let versionIdentifier = Schema.Version(1, 0, 0)
    static var models: [any PersistentModel.Type] { [Shape.self] }

    @Model class Shape {
        var name: String = ""
        var twin: Shape?
        init(_ name: String) { self.name = name }
    }
}

/// It shares its base class with the version before it.
private enum Round: VersionedSchema {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Plain.Shape.self, Circle.self] }

    @Model final class Circle: Plain.Shape {
        @Attribute(.unique) var radius: Int
        init(radius: Int) {
            self.radius = radius
            super.init("circle")
        }
    }
}

private enum Labelled: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Circle.self] }

    @Model class Shape {
        var name: String = ""
        var twin: Shape?
        @Attribute(originalName: "Circle.radius") var radius: Int?
        init() {}
    }

    @Model final class Circle: Shape {
        @Attribute(.unique) var tag: Int = 7
        override init() { super.init() }
    }
}

private enum Unhinted {
    @Model class Shape {
        var radius: Int?
        init() {}
    }

    @Model final class Circle: Shape {
        override init() { super.init() }
    }
}

private enum Raised: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Circle.self] }

    @Model class Shape {
        @Attribute(originalName: "Circle.radius") var radius: Int = -1
        init() {}
    }

    @Model final class Circle: Shape {
        override init() { super.init() }
    }
}

private enum Split {
    @Model class Shape {
        init() {}
    }

    @Model final class Circle: Shape {
        @Attribute(originalName: "Shape.name") var name: String = ""
        override init() { super.init() }
    }

    @Model final class Square: Shape {
        @Attribute(originalName: "Shape.name") var name: String = ""
        override init() { super.init() }
    }
}

private enum Reparented: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Shape.self] }

    @Model class Figure {
        init() {}
    }

    @Model final class Shape: Figure {
        override init() { super.init() }
    }
}

private enum Separated: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Plain.Shape.self, Circle.self] }

    @Model final class Circle {
        init() {}
    }
}

private enum PlainAgain: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { Plain.models }
}

private enum Plan<Last: VersionedSchema>: SchemaMigrationPlan {
    static var schemas: [any VersionedSchema.Type] { [Plain.self, Round.self, Last.self] }
    static var stages: [MigrationStage] { [.lightweight(fromVersion: Plain.self, toVersion: Round.self)] }
}

@Suite struct SubclassMigrationTests {
    let store: TemporaryStore

    /// Two shapes of the first version, and a circle that the second added and linked to.
    init() throws {
        store = try TemporaryStore()
        let first = try open(Plain.self)
        for name in ["dot", "line"] { try first.saved(Plain.Shape(name)) }
        let second = try open(Round.self, plan: Plan<Labelled>.self)
        try second.all(Plain.Shape.self)[0].twin = Round.Circle(radius: 3)
        try second.save()
    }

    func open(_ version: any VersionedSchema.Type, plan: (any SchemaMigrationPlan.Type)? = nil) throws
        -> ModelContext
    {
        ModelContext(
            try ModelContainer(
                for: Schema(versionedSchema: version), migrationPlan: plan,
                configurations: ModelConfiguration(url: store.url)))
    }

    @Test func addingASubclassKeepsTheRows() throws {
        let context = try open(Round.self)
        #expect(
            try context.all(Plain.Shape.self).map { "\(type(of: $0)) \($0.name)" } == [
                "Shape dot", "Shape line", "Circle circle",
            ])
        #expect(try context.container.checkIntegrity() == [])
    }

    @Test func anEarlierBuildNeitherSeesNorHarmsTheSubclass() throws {
        let old = try open(Plain.self)
        #expect(try old.all(Plain.Shape.self).map(\.twin) == [nil, nil])
        try old.all(Plain.Shape.self)[0].name = "point"
        try old.saved(Plain.Shape("arc"))
        let shapes = try open(Round.self).all(Plain.Shape.self)
        #expect(shapes.map(\.name) == ["point", "line", "circle", "arc"])
        #expect((shapes[0].twin as? Round.Circle)?.radius == 3)
    }

    @Test func aNewAttributeFillsOnlyItsOwnClassAndAMovedOneKeepsItsValues() throws {
        let context = try open(Labelled.self, plan: Plan<Labelled>.self)
        #expect(try context.all(Labelled.Shape.self).map(\.radius) == [nil, nil, 3])
        #expect(try context.only(Labelled.Circle.self).tag == 7)
    }

    @Test func aMoveWithNoOriginalNameIsRefused() {
        #expect(
            message { _ = try store.open(Schema([Unhinted.Circle.self], version: Schema.Version(3, 0, 0))) }
                .contains(#"originalName: "Circle.radius""#))
    }

    @Test func aPlanThatDropsASubclassDropsItsRowsAndTheLinksToThem() throws {
        let context = try open(PlainAgain.self, plan: Plan<PlainAgain>.self)
        #expect(try context.all(Plain.Shape.self).map(\.name) == ["dot", "line"])
        #expect(try context.container.checkIntegrity() == [])
    }

    @Test(arguments: [false, true]) func aClassThatChangesItsTopmostClassIsRefused(hasPlan: Bool) throws {
        #expect(
            message { try open(Reparented.self, plan: hasPlan ? Plan<Reparented>.self : nil) }
                .contains("Shape was Shape and is now Figure"))
        #expect(
            message { try open(Separated.self, plan: hasPlan ? Plan<Separated>.self : nil) }
                .contains("Circle was Shape and is now Circle"))
        #expect(try open(Round.self).all(Plain.Shape.self).count == 3)
    }

    @Test func aMoveIntoTwoSubclassesIsRefused() {
        let schema = Schema([Split.Circle.self, Split.Square.self], version: Schema.Version(3, 0, 0))
        #expect(message { try store.open(schema) }.contains("have one originalName"))
    }

    @Test(arguments: [false, true]) func anAttributeThatMovesUpGivesOtherRowsItsDefault(hasPlan: Bool) throws
    {
        let context = try open(Raised.self, plan: hasPlan ? Plan<Raised>.self : nil)
        #expect(try context.all(Raised.Shape.self).map(\.radius) == [-1, -1, 3])
    }

    @Test func anEarlierBuildsUndoBringsBackTheLinksOfASubclass() throws {
        let new = try open(Round.self)
        try new.only(Round.Circle.self).twin = new.all(Plain.Shape.self)[0]
        try new.save()
        let old = try open(Plain.self)
        old.undoManager = UndoManager()
        old.delete(try old.all(Plain.Shape.self)[0])
        try old.save()
        old.undoManager?.undo()
        try old.save()
        #expect(try open(Round.self).all(Plain.Shape.self).map(\.twin?.name) == ["circle", nil, "dot"])
    }
}
