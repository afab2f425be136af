import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct OutlineTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Folder.self)
    }

    /// Saves the outline that `text` describes.
    func make(_ text: String) throws -> OrderedOutline<Folder> {
        let outline = try context.outline()
        var path: [Folder] = []
        for word in text.split(separator: " ") {
            let folder = Folder(String(word.drop { $0 == "-" }))
            context.insert(folder)
            path = path.prefix(word.count - folder.name.count) + [folder]
            outline.move([folder], under: path.dropLast().last, before: nil)
        }
        try context.save()
        return outline
    }

    func folder(_ name: String) throws -> Folder {
        try context.only(Folder.self) { $0.name == name }
    }

    func expect(
        _ text: String, _ outline: OrderedOutline<Folder>, writes: Int,
        sourceLocation: SourceLocation = #_sourceLocation
    ) throws {
        #expect(outline.text == text, sourceLocation: sourceLocation)
        let written = context.changedModelsArray.compactMap { $0 as? Folder }
        let reread = ModelContext(context.container)
        let before = try Set(reread.all(Folder.self).map { [$0.name, $0.position, $0.parent?.name] })
        #expect(
            written.count { !before.contains([$0.name, $0.position, $0.parent?.name]) } == writes,
            sourceLocation: sourceLocation)
        try context.save()
        #expect(try ModelContext(context.container).outline().text == text, sourceLocation: sourceLocation)
    }

    @Test func itShowsRootsChildrenAndOpenBranches() throws {
        let outline = try make("A -a --x -b B")
        #expect(outline.roots.map(\.name) == ["A", "B"])
        #expect(try outline.children(of: folder("A")).map(\.name) == ["a", "b"])
        #expect(try folder("A").folders.map(\.name) == ["a", "b"])
        let rows = outline.rows { $0.name == "A" }
        #expect(rows.map(\.element.name) == ["A", "a", "b", "B"])
        #expect(rows.map(\.hasChildren) == [true, true, false, false])
    }

    @Test func aBranchMovesWithOneWrite() throws {
        let outline = try make("A -a --x B -b")
        #expect(try outline.move([folder("a")], under: folder("B"), before: folder("b")))
        try expect("A B -a --x -b", outline, writes: 1)
        #expect(try outline.outdent(folder("a")))
        try expect("A B -b a -x", outline, writes: 1)
        #expect(try outline.indent(folder("a")))
        try expect("A B -b -a --x", outline, writes: 1)
        #expect(try [outline.indent(folder("b")), outline.outdent(folder("A"))] == [false, false])
        #expect(try outline.move(Set([folder("a"), folder("b"), folder("A")]), under: nil, before: nil))
        try expect("B A b a -x", outline, writes: 3)
    }

    @Test func aNodeCannotGoIntoItself() throws {
        let outline = try make("A -B --C")
        for name in ["A", "B", "C"] {
            #expect(try !outline.canMove([folder("A")], under: folder(name)))
            #expect(try !outline.move([folder("A")], under: folder(name), before: nil))
            try outline.children(of: folder(name)).append(folder("A"))
        }
        #expect(!context.hasChanges)
    }

    @Test(arguments: [true, false]) func aPlainListRefusesACycle(isLinked: Bool) throws {
        let folders = try ["root", "A", "B", "C"].map { try context.saved(Folder($0)) }
        let array: ReferenceWritableKeyPath<Folder, [Folder]> = isLinked ? \.links : \.folders
        for (parent, child) in zip(folders, folders.dropFirst()) { parent[keyPath: array] = [child] }
        try context.save()
        for target in folders[1...2] {
            let list = isLinked ? target.$links : target.$folders
            list.move([folders[1]], before: nil)
            list.append(folders[1])
            list.move(
                ids: (isLinked ? folders[0].$links : folders[0].$folders).entries.map(\.id), before: nil)
            target[keyPath: array].append(folders[1])
            target[keyPath: array][0] = folders[1]
            target[keyPath: array] = [folders[1]]
        }
        #expect(!context.hasChanges)
    }

    @Test(
        arguments: [
            ([4], 1, nil, "A -B -a --x -b C"), ([1], 5, nil, "A -b B a -x C"),
            ([1, 2], 6, nil, "A -b B C a -x"),
            ([3], 4, nil, "A -a --x -b B C"), ([3], 4, 0, "A -a --x b B C"),
            ([5], 3, 9, "A -a --x ---C -b B"),
            ([4], 4, 1, "A -a --x -b -B C"), ([0], 2, nil, "A -a --x -b B C"),
            ([9], -1, nil, "A -a --x -b B C"),
        ] as [(IndexSet, Int, Int?, String)])
    func aDropAmongFlattenedRows(source: IndexSet, destination: Int, depth: Int?, result: String) throws {
        let outline = try make("A -a --x -b B C")
        let isDone = outline.move(
            fromOffsets: source, toOffset: destination, in: outline.rows(), depth: depth)
        #expect(isDone == (source != [0]))
        #expect(outline.text == result)
    }

    /// A and B are each other's parent, as after sync.
    func makeCycle() throws -> OrderedOutline<Folder> {
        _ = try make("A -a B C")
        try (folder("A").parent, folder("B").parent) = (folder("B"), folder("A"))
        try (folder("A").position, folder("a").position, folder("B").position, folder("C").position) = (
            Position(order: 1).key, Position(order: 2).key, Position(order: 3).key, Position(order: 4).key
        )
        try context.save()
        return try context.outline()
    }

    @Test func aCycleShowsUnderItsLowestKeyAndCanBeRepaired() throws {
        let outline = try makeCycle()
        try expect("A -a -B C", outline, writes: 0)
        #expect(outline.repair().map(\.name) == ["A"])
        try expect("A -a -B C", outline, writes: 1)
        #expect(outline.repair().isEmpty)
    }

    @Test(arguments: zip(0..<3, ["C A -a -B", "A -a C -B", "A -a C"])) func anEditOfACycleDoesWhatItShows(
        edit: Int, result: String
    ) throws {
        let outline = try makeCycle()
        switch edit {
        case 0: outline.roots.move(fromOffsets: [0], toOffset: 2)
        case 1: try outline.move([folder("B")], under: folder("C"), before: nil)
        default: try outline.children(of: folder("A")).delete(folder("B"))
        }
        try context.save()
        #expect(try context.outline().text == result)
    }

    @Test func aDeletedBranchIsGoneBeforeTheSave() throws {
        let outline = try make("A -a --x B")
        outline.roots.delete(atOffsets: [0])
        #expect(outline.text == "B")
        try context.save()
        #expect(outline.text == "B")
    }

    @Test func aNodeWhoseParentWasNotGivenIsARootAndKeepsIt() throws {
        _ = try make("A -a -b")
        let outline = try OrderedOutline([folder("a"), folder("b")], parent: \.parent, by: \.position)
        outline.roots.move(fromOffsets: [1], toOffset: 0)
        #expect(try context.outline().text == "A -b -a")
    }

    @Test(arguments: [true, false]) func aSelectionKeepsItsOrderAndHierarchy(readsStore: Bool) throws {
        _ = try make("A -B --C -D -E T")
        let outline = try readsStore ? context.storedOutline() : context.outline()
        outline.move(try ["C", "A", "B"].map(folder), under: try folder("T"), before: nil)
        try expect("T -A --B ---C --D --E", outline, writes: 1)
        #expect(try outline.outdent(["E", "B", "C", "D"].map(folder)))
        try expect("T -A -B --C -D -E", outline, writes: 3)
    }

    @Test(arguments: [true, false]) func outdentingStaysInTheBranch(readsStore: Bool) throws {
        _ = try make("A -a --x B")
        let outline =
            try readsStore
            ? context.storedOutline(under: folder("A"))
            : OrderedOutline([folder("a"), folder("x")], parent: \.parent, by: \.position)
        #expect(try [outline.outdent(folder("x")), outline.outdent(folder("x"))] == [true, false])
        outline.roots.append(Folder("n"))
        #expect(try context.outline().text == "A -a -x -n B")
    }

    @MainActor @Test(arguments: [true, false]) func aKeptOutlineFollowsAnUndo(readsStore: Bool) throws {
        _ = try make("a b c")
        let outline = try readsStore ? context.storedOutline() : context.outline()
        let undoManager = UndoManager()
        undoManager.groupsByEvent = false
        context.undoManager = undoManager
        undoManager.beginUndoGrouping()
        try outline.indent(folder("b"))
        undoManager.endUndoGrouping()
        undoManager.undo()
        #expect(outline.children(of: nil).map(\.name) == ["a", "b", "c"])
        undoManager.beginUndoGrouping()
        try outline.indent(folder("c"))
        undoManager.endUndoGrouping()
        #expect(outline.text == "a b -c")
    }

    @Test func deletingSparesANodeThatShowsElsewhere() throws {
        _ = try make("A -hidden --x")
        let outline = try OrderedOutline([folder("A"), folder("x")], parent: \.parent, by: \.position)
        outline.delete([try folder("A")])
        try context.save()
        #expect(try context.outline().text == "x")
    }

    @Test(.disabled(if: Runtime.isApplesKind), arguments: 0..<4) func aViewHearsOfNodesThatItHasNeverSeen(
        way: Int
    )
        throws
    {
        _ = try make("A -a --x")
        let other = ModelContext(context.container)
        let change = Change { _ = context.storedOutline().rows { _ in false } }
        try folder("x").name = "y"
        #expect(!change.hasHappened)
        switch way {
        case 0: context.insert(Folder("B"))
        case 1: try other.saved(Folder("B"))
        case 2: try folder("y").parent = nil
        default:
            try other.only(Folder.self) { $0.name == "a" }.parent = other.only(Folder.self) { $0.name == "x" }
        }
        try other.save()
        #expect(change.hasHappened)
        #expect(context.storedOutline().roots.count == 2)
    }

    @Test func aDeepOutlineNeedsNoRecursion() throws {
        let folders = (0..<10_000).map { Folder("\($0)") }
        for folder in folders { context.insert(folder) }
        for (parent, child) in zip(folders, folders.dropFirst()) { child.parent = parent }
        let outline = try context.outline()
        #expect(outline.rows().map(\.depth) == Array(0..<10_000))
        #expect(!outline.canMove([folders[0]], under: folders.last))
        folders[0].parent = folders.last
        #expect(outline.rows().count == 10_000)
        #expect(outline.repair().count == 1)
        try context.save()
    }

    @Test func nodesMoveByIdentifier() throws {
        let outline = try make("A B C -c")
        let ids = try ["A", "B", "C", "c"].map { try folder($0).persistentModelID }
        #expect(!outline.move(ids: [ids[2]], under: ids[3], before: nil))
        #expect(outline.move(ids: Set(ids[..<2]), under: ids[2], before: ids[3]))
        try expect("C -A -B -c", outline, writes: 2)
    }
}
