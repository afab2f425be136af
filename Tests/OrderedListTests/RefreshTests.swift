import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Every edit refreshes the views of the lists that it changes. Apple's setters announce only their own property.
@Suite struct RefreshTests {
    @Model final class Log {
        @Relationship(deleteRule: .cascade, inverse: \Line.log)
        @OrderedRelationship(positionName: "position", indexed: true) var storedLines: [Line]? = []

        init() {}
    }

    @Model final class Line {
        var position: String = ""
        var log: Log?

        init() {}
    }

    /// One view for each way to read a list.
    func views<Item>(of list: OrderedList<Item>) -> [Change] {
        [
            Change { _ = list.elements }, Change { _ = list.count }, Change { _ = list.entries },
            Change { _ = list.page(limit: 9).elements }, Change { _ = list.filter { _ in true }.elements },
        ]
    }

    @Test(arguments: Form.allCases, [3, 20]) func eachEditRefreshesItsList(form: Form, size: Int) throws {
        let fixture = try ListFixture(form, (0..<size).map(String.init).joined(separator: " "))
        let list = fixture.list
        let edits: [() -> Void] = [
            { list.append(Card("X")) }, { list.insert(Card("Y"), at: 0) },
            { fixture.array.append(Card("Z")) },
            { list.append(contentsOf: [Card](named: "a b c d e f g h i")) },
            { list.move(fromOffsets: [0], toOffset: 2) }, { list.remove(atOffsets: [0]) },
            { list.delete(atOffsets: [0]) }, { fixture.array.reverse() }, { fixture.array = [] },
        ]
        for (number, edit) in edits.enumerated() {
            let views = views(of: list)
            edit()
            #expect(views.allSatisfy { $0.hasHappened }, "edit \(number)")
            try fixture.context.save()
        }
    }

    @Test(arguments: Form.allCases) func aMoveRefreshesTheOldOwnerAndTheNew(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let other = try fixture.context.saved(Board("Q"))
        let views = views(of: fixture.list) + views(of: other.list(form))
        other.list(form).move([fixture.array[0]], before: nil)
        #expect(views.allSatisfy { $0.hasHappened })
    }

    @Test func aChildsViewOfItsOwnerIsRefreshedToo() throws {
        let fixture = try ListFixture(.direct, "A")
        let card = fixture.array[0]
        let other = try fixture.context.saved(Board("Q"))
        let view = Change { _ = card.board }
        other.children.append(card)
        #expect(view.hasHappened)
    }

    @Test func anIndexedListIsRefreshedWithoutBeingLoaded() throws {
        let context = try ModelContext.inMemory(Log.self)
        let old = try context.saved(Log())
        let new = try context.saved(Log())
        var shown = views(of: old.$lines)
        old.$lines.append(Line())
        #expect(shown.allSatisfy { $0.hasHappened })
        try context.save()
        shown = views(of: old.$lines) + views(of: new.$lines)
        new.$lines.move(old.lines, before: nil)
        #expect(shown.allSatisfy { $0.hasHappened })
    }

    @Test func soAreOutlinesAndListsWithNoOwner() throws {
        let context = try ModelContext.inMemory(Folder.self)
        let all = OrderedList(in: context, by: \Folder.position)
        var shown = views(of: all)
        all.append(contentsOf: [Folder("A"), Folder("B")])
        #expect(shown.allSatisfy { $0.hasHappened })
        let outline = try context.outline()
        let folders = all.elements
        shown =
            views(of: outline.children(of: folders[0])) + views(of: folders[0].$folders) + [
                Change { _ = outline.rows() }
            ]
        outline.indent(folders[1])
        #expect(shown.allSatisfy { $0.hasHappened })
        shown = views(of: outline.roots) + [Change { _ = outline.rows() }]
        outline.roots.append(Folder("C"))
        #expect(shown.allSatisfy { $0.hasHappened })
    }

    @Test(.disabled(if: Runtime.isIOS17, "There is no didSave."), arguments: Form.allCases)
    func whatBypassesTheListRefreshesItByTheSave(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        var shown = views(of: fixture.list)
        fixture.context.delete(try fixture.card("A"))
        try fixture.context.save()
        #expect(shown.allSatisfy { $0.hasHappened })
        guard form == .direct else { return }
        shown = views(of: fixture.list)
        fixture.give("C")
        try fixture.context.save()
        #expect(shown.allSatisfy { $0.hasHappened })
    }

    #if os(Linux)
    @Test(arguments: Form.allCases) func soDoAnUndoAndARedo(form: Form) throws {
        let fixture = try ListFixture(form, "A")
        let manager = UndoManager()
        manager.groupsByEvent = false
        fixture.context.undoManager = manager
        fixture.list.append(Card("B"))
        for step in [manager.undo, manager.redo] {
            let shown = views(of: fixture.list)
            step()
            #expect(shown.allSatisfy { $0.hasHappened })
        }
    }
    #endif
}
