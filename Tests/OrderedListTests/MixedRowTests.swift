import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Lists whose items and owners are subclasses.
@Suite struct MixedRowTests {
    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    private struct Fixture {
        let context: ModelContext
        let agenda = Agenda()
        let list: OrderedList<Block>
        let isLinked: Bool

        init(isLinked: Bool) throws {
            let configuration = ModelConfiguration(isStoredInMemoryOnly: true)
            context = ModelContext(try ModelContainer(for: Block.schema, configurations: [configuration]))
            context.autosaveEnabled = false
            context.insert(agenda)
            self.isLinked = isLinked
            list = agenda.list(isLinked: isLinked)
            list.append(contentsOf: zip("abcd", 0...).map { Block.make(String($0), kind: $1) })
            try context.save()
        }

        func reopened() throws -> [String] {
            let other = context.sibling()
            let owner = try #require(other.model(for: agenda.persistentModelID) as? Document)
            return owner.list(isLinked: isLinked).map(\.label)
        }
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(arguments: [true, false]) func eachRowComesBackAsItsOwnClass(isLinked: Bool) throws {
        let fixture = try Fixture(isLinked: isLinked)
        fixture.list.move(fromOffsets: [2], toOffset: 0)
        try fixture.context.save()
        #expect(try fixture.reopened() == ["Repair c", "Block a", "Todo b", "Cluster d"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(.enabled(if: !Runtime.isIOS17, "There is no willSave"), arguments: [true, false])
    func deletingASubclassThroughTheContextKeepsOffsetsAndLeavesNoEntry(isLinked: Bool) throws {
        let fixture = try Fixture(isLinked: isLinked)
        for offset in [1, 2] { fixture.context.delete(fixture.list.elements[offset]) }
        try fixture.context.save()
        #expect(try fixture.reopened() == ["Block a", "Cluster d"])
        #expect(try fixture.context.all(Document.OrderedBlock.self).count == (isLinked ? 2 : 0))
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(arguments: [true, false]) func identifiersNameSubclassesInAnotherContext(isLinked: Bool) throws {
        let fixture = try Fixture(isLinked: isLinked)
        let rows = try JSONEncoder().encode(fixture.list.entries.map(\.id))
        let other = fixture.context.sibling()
        let list = try other.only(Document.self).list(isLinked: isLinked)
        list.move(ids: [fixture.list[2].persistentModelID], before: fixture.list[1].persistentModelID)
        let decoded = try JSONDecoder().decode([OrderedList<Block>.Entry.ID].self, from: rows)
        list.move(ids: [decoded[3]], after: nil)
        #expect(list.map(\.name) == ["d", "a", "c", "b"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(.enabled(if: !Runtime.isIOS17, "There is no willSave"), arguments: [true, false])
    func deletingAnOwnerSparesASubclassThatAnotherListHas(isLinked: Bool) throws {
        let fixture = try Fixture(isLinked: isLinked)
        let other = try fixture.context.saved(Agenda())
        other.$todos.append(try #require(fixture.list[2] as? Repair))
        fixture.context.delete(fixture.agenda)
        try fixture.context.save()
        let reopened = fixture.context.sibling()
        #expect(try reopened.all(Block.self).map(\.label) == ["Repair c"])
        #expect(try reopened.only(Agenda.self).todos.map(\.label) == ["Repair c"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(.enabled(if: !Runtime.isIOS17, "There is no willSave"))
    func subclassesThatAreOnlyGivenAnOwnerComeLastInOrder() throws {
        let fixture = try Fixture(isLinked: false)
        let other = fixture.context.sibling()
        let owner = try other.only(Document.self)
        for (name, kind) in [("e", 2), ("f", 1), ("g", 2), ("h", 0)] {
            let block = Block.make(name, kind: kind)
            other.insert(block)
            block.document = owner
        }
        try other.save()
        #expect(try fixture.reopened().suffix(4) == ["Repair e", "Todo f", "Repair g", "Block h"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(.enabled(if: !Runtime.isIOS17, "There is no willSave"))
    func aSubclassThatIsInsertedAgainByAnInheritedUniqueValueKeepsItsPlace() throws {
        let fixture = try Fixture(isLinked: false)
        fixture.list[2].code = "c"
        try fixture.context.save()
        let twin = Repair("new")
        twin.code = "c"
        fixture.context.insert(twin)
        twin.document = fixture.agenda
        try fixture.context.save()
        #expect(try fixture.reopened() == ["Block a", "Todo b", "Repair new", "Cluster d"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test func aRowThatHasRowsRefusesItsOwnAncestor() throws {
        let fixture = try Fixture(isLinked: true)
        let outer = try #require(fixture.list[3] as? Cluster)
        let inner = Cluster("inner")
        outer.$members.append(contentsOf: [Todo("x"), inner])
        inner.$members.append(contentsOf: [outer, inner, Repair("y")])
        #expect(outer.members.map(\.name) == ["x", "inner"])
        #expect(inner.members.map(\.name) == ["y"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test func pagesSectionsAndOutlinesTakeSubclasses() throws {
        let fixture = try Fixture(isLinked: false)
        let context = fixture.context.sibling()
        let owner = try context.only(Document.self)
        #expect(owner.$parts.page(limit: 2).nextPage?.map(\.label) == ["Repair c", "Cluster d"])
        let cluster = try context.only(Cluster.self)
        let sections = OrderedSections(OrderedList(in: context, by: \Cluster.position)) { $0.$members }
        sections.move(ids: [owner.$parts.entries[2].id], under: sections.headings.entries[0].id, before: nil)
        #expect(cluster.members.map(\.label) == ["Repair c"])

        let tree = try Fixture(isLinked: true)
        let outline = OrderedOutline(in: tree.context, parent: \Block.parent, by: \.position)
        outline.roots.reorder(tree.list.elements)
        outline.indent(tree.list.elements.suffix(2))
        #expect(
            outline.rows().map { "\($0.depth) \($0.element.label)" } == [
                "0 Block a", "0 Todo b", "1 Repair c", "1 Cluster d",
            ])
        outline.delete([tree.list[1]])
        try tree.context.save()
        #expect(try tree.context.sibling().all(Block.self).map(\.label) == ["Block a"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test func aListWithNoOwnerCanBeOfOneSubclass() throws {
        let fixture = try Fixture(isLinked: false)
        let context = fixture.context.sibling()
        let todos = OrderedList(in: context, by: \Todo.position)
        todos.insert(Repair("e"), at: 1)
        try context.save()
        #expect(todos.page(limit: 5).map(\.label) == ["Todo b", "Repair e", "Repair c"])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test func theCloudKitCheckReportsAnInheritedBreachOnce() {
        #expect(
            Block.schema.cloudKitViolations.map { "\($0.model).\($0.property)" } == [
                "Block.code", "Document.slug",
            ])
    }

    @available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
    @Test(arguments: 0..<6 as Range<UInt64>) func randomEditsMatchPlainArrays(seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }
        let isLinked = seed % 2 == 0
        let fixture = try Fixture(isLinked: isLinked)
        let ids = [fixture.agenda, try fixture.context.saved(Document())].map(\.persistentModelID)
        var context = fixture.context
        var arrays = [fixture.list.map(\.label), []]
        for step in 0..<80 {
            let lists = try ids.map {
                try #require(context.model(for: $0) as? Document).list(isLinked: isLinked)
            }
            try #require(lists.map { $0.map(\.label) } == arrays, "step \(step)")
            let source = number(2)
            let target = number(2)
            let choice = arrays[source].isEmpty ? 0 : number(7)
            let from = number(max(1, arrays[source].count))
            switch choice {
            case 0, 1:
                let block = Block.make("\(step)", kind: number(4))
                arrays[source].insert(block.label, at: from)
                lists[source].insert(block, at: from)
            case 2, 3:
                let block = lists[source][from]
                arrays[source].remove(at: from)
                let to = number(arrays[target].count + 1)
                let anchor = arrays[target].dropFirst(to).first.flatMap { label in
                    lists[target].first { $0.label == label }
                }
                arrays[target].insert(block.label, at: to)
                lists[target].move(ids: [block.persistentModelID], before: anchor?.persistentModelID)
            case 4:
                arrays[source].remove(at: from)
                lists[source].delete(atOffsets: [from])
            case 5:
                arrays[source].remove(at: from)
                context.delete(lists[source][from])
                try context.save()
            default:
                try context.save()
                context = context.sibling()
                context.autosaveEnabled = false
            }
        }
        try context.save()
        #expect(try context.sibling().all(Block.self).map(\.label).sorted() == arrays.joined().sorted())
    }
}
