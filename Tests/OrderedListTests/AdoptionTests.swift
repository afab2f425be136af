import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Each test starts from a store file that an app wrote before it used the macro.
@Suite struct AdoptionTests {
    enum Shipped: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [Recipe.self] }

        @Model final class Recipe {
            @Relationship(deleteRule: .cascade, inverse: \Step.recipe) var steps: [Step]? = []
            init() {}
        }
        @Model final class Step {
            var name: String = ""
            var sortIndex: Int = 0
            var created: Date = Date.distantPast
            var recipe: Recipe?
            init() {}
        }
        @Model final class Item {
            var orderedSubItems: [OrderedSubItem]? = []
            init() {}
        }
        @Model final class OrderedSubItem {
            var order: Int = 0
            @Relationship(deleteRule: .cascade, inverse: \SubItem.superitem) var item: SubItem?
            @Relationship(inverse: \Item.orderedSubItems) var container: Item?
            init() {}
        }
        @Model final class SubItem {
            var name: String = ""
            var superitem: OrderedSubItem?
            init() {}
        }
    }

    enum ByIndex: VersionedSchema {
        static let versionIdentifier = Schema.Version(2, 0, 0)
        static var models: [any PersistentModel.Type] { [Recipe.self] }

        @Model final class Recipe {
            @Relationship(deleteRule: .cascade, inverse: \Step.recipe)
            @OrderedRelationship(
                positionName: "position", legacyPositionName: "sortIndex", arrayVariableName: "ordered")
            var steps: [Step]? = []
            init() {}
        }
        @Model final class Step {
            var name: String = ""
            var position: String = ""
            var sortIndex: Int = 0
            var recipe: Recipe?
            init() {}
        }
    }

    enum ByDate {
        @Model final class Recipe {
            @Relationship(deleteRule: .cascade, originalName: "steps", inverse: \Step.recipe)
            @OrderedRelationship(positionName: "position", legacyPositionName: "created")
            var storedSteps: [Step]? = []
            init() {}
        }
        @Model final class Step {
            var name: String = ""
            var position: String = ""
            var created: Date = Date.distantPast
            var recipe: Recipe?
            init() {}
        }
    }

    enum Linked {
        @Model final class Item {
            @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedSubItems: [OrderedSubItem]? =
                []
            init() {}
        }
        @Model final class SubItem {
            var name: String = ""
            var superitem: Item.OrderedSubItem?
            init() {}
        }
    }

    enum Plan: SchemaMigrationPlan {
        static var schemas: [any VersionedSchema.Type] { [Shipped.self, ByIndex.self] }
        static var stages: [MigrationStage] {
            [.lightweight(fromVersion: Shipped.self, toVersion: ByIndex.self)]
        }
    }

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func shipRecipe() throws {
        let context = try store.open(Shipped.Recipe.self)
        let recipe = try context.saved(Shipped.Recipe())
        for (name, index, seconds) in [("D", 5, 30.5), ("B", 1, -2), ("A", 0, -7), ("C", 1, 30.25)] {
            let step = try context.saved(Shipped.Step())
            step.name = name
            step.sortIndex = index
            step.recipe = recipe
            step.created = Date(timeIntervalSinceReferenceDate: seconds)
        }
        try context.save()
    }

    @Test func aSortIndexWithTiesKeepsItsOrder() throws {
        try shipRecipe()
        let context = try store.open(ByIndex.Recipe.self)
        let recipe = try context.only(ByIndex.Recipe.self)
        let shown = recipe.ordered.map(\.name).joined()
        #expect(["ABCD", "ACBD"].contains(shown))
        #expect(!context.hasChanges)
        recipe.$ordered.move(fromOffsets: [3], toOffset: 0)
        #expect(context.changedModelsArray.count == 1)
        try context.save()
        let reopened = try store.open(ByIndex.Recipe.self)
        #expect(try reopened.only(ByIndex.Recipe.self).ordered.map(\.name).joined() == "D" + shown.prefix(3))
    }

    @Test func anAppWithAPlanOpensAndAQueryCanSortAfterABackfill() throws {
        try shipRecipe()
        let context = try store.open(Schema(versionedSchema: ByIndex.self), plan: Plan.self)
        let recipe = try context.only(ByIndex.Recipe.self)
        recipe.$ordered.move(fromOffsets: [3], toOffset: 0)
        #expect(["DABC", "DACB"].contains(recipe.ordered.map(\.name).joined()))
        let query = try context.all(ByIndex.Step.self)
        #expect(OrderedList(query, by: \.position, legacy: \.sortIndex).elements == recipe.ordered)
        recipe.$ordered.backfill()
        try context.save()
        #expect(
            try context.fetch(FetchDescriptor(sortBy: [SortDescriptor(\ByIndex.Step.position)]))
                == recipe.ordered)
    }

    @Test func aCreationDateOrdersAnUnorderedRelationship() throws {
        try shipRecipe()
        let context = try store.open(ByDate.Recipe.self)
        let recipe = try context.only(ByDate.Recipe.self)
        #expect(recipe.steps.map(\.name).joined() == "ABCD")
        recipe.$steps.move(fromOffsets: [0], toOffset: 3)
        #expect(context.changedModelsArray.count == 1)
        try context.save()
        let reopened = try store.open(ByDate.Recipe.self)
        #expect(try reopened.only(ByDate.Recipe.self).steps.map(\.name).joined() == "BCAD")
    }

    @Test func entriesWithNoPositionKeepTheirOrder() throws {
        do {
            let context = try store.open(Shipped.Item.self)
            let item = try context.saved(Shipped.Item())
            for (name, order) in [("C", 8), ("A", Int.min / 2), ("B", 7)] {
                let entry = try context.saved(Shipped.OrderedSubItem())
                entry.order = order
                entry.container = item
                entry.item = try context.saved(Shipped.SubItem())
                entry.item?.name = name
            }
            try context.save()
        }
        let context = try store.open(Linked.Item.self)
        let item = try context.only(Linked.Item.self)
        #expect(item.subItems.map(\.name).joined() == "ABC")
        item.$subItems.move(fromOffsets: [0], toOffset: 2)
        #expect(context.changedModelsArray.count == 1)
        try context.save()
        let reopened = try store.open(Linked.Item.self)
        #expect(try reopened.only(Linked.Item.self).subItems.map(\.name).joined() == "BAC")
    }
}
