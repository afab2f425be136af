import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Headings have capitals. The board's own list has the rows before the first.
@Suite struct SectionTests {
    typealias Sections = OrderedSections<Board, Card>

    func make(_ form: Form, leading: Bool = true) throws -> (ListFixture, Sections) {
        let fixture = try ListFixture(form, leading ? "x" : "")
        let headings = try ["A": "a b", "B": "", "C": "c d"].sorted { $0.key < $1.key }.map { name, rows in
            let board = try fixture.context.saved(Board(name))
            board[form] = [Card](named: rows)
            return board
        }
        let list = OrderedList(in: fixture.context, by: \Board.position).filter { leading || $0.name != "P" }
        list.append(contentsOf: [fixture.board] + headings)
        try fixture.context.save()
        return (fixture, Sections(list, leading: leading ? fixture.board : nil) { $0.list(form) })
    }

    func text(_ rows: [Sections.Row]) -> String {
        rows.map {
            switch $0 {
            case .heading(let entry): entry.element.name
            case .item(let entry): entry.element.name
            }
        }.joined()
    }

    static let drops: [(String, Int, String, String)] = [
        ("a", 7, "xAbBCcad", "a"), ("a", 4, "xAbaBCcd", "a"), ("a", 5, "xAbBaCcd", "a"),
        ("d", 0, "dxAabBCc", "d"),
        ("d", 1, "xdAabBCc", "d"), ("x", 99, "AabBCcdx", "x"), ("xad", 4, "AbxadBCc", "adx"),
        ("a", 3, "xAabBCcd", ""),
        ("C", 1, "xCcdAabB", "C"), ("C", -1, "xCcdAabB", "C"), ("C", 3, "xAabCcdB", "C"),
        ("A", 7, "xBCcdAab", "A"),
        ("A", 3, "xAabBCcd", ""), ("AaB", 8, "xCcdAabB", "AB"), ("Ca", 5, "xAbBaCcd", "a"),
        ("", 2, "xAabBCcd", ""),
    ]

    @MainActor @Test(arguments: Form.allCases) func aDropWritesOneRecordForEachThingDragged(form: Form) throws
    {
        let (fixture, sections) = try make(form)
        let undoManager = UndoManager()
        undoManager.groupsByEvent = false
        fixture.context.undoManager = undoManager
        for (dragged, destination, result, written) in Self.drops {
            let rows = sections.rows()
            try #require(text(rows) == "xAabBCcd")
            let source = IndexSet(text(rows).enumerated().filter { dragged.contains($1) }.map(\.offset))
            let keys = sections.headings.map { ($0, $0.position) }
            let writes = try fixture.writes {
                undoManager.beginUndoGrouping()
                sections.move(fromOffsets: source, toOffset: destination, in: rows)
                undoManager.endUndoGrouping()
            }
            #expect(text(sections.rows()) == result)
            #expect((keys.filter { $0.position != $1 }.map(\.0.name) + writes).joined() == written)
            if !written.isEmpty { undoManager.undo() }
            try fixture.context.save()
        }
    }

    @Test(arguments: Form.allCases) func withNoLeadingListADropAtTheTopStartsTheFirstSection(form: Form)
        throws
    {
        let (_, sections) = try make(form, leading: false)
        sections.move(fromOffsets: [5], toOffset: 0, in: sections.rows())
        sections.move(fromOffsets: [3], toOffset: 0, in: sections.rows { $0.name != "A" })
        #expect(text(sections.rows()) == "AdcabBC")
    }

    @Test(arguments: Form.allCases) func hiddenRowsKeepTheirPlaces(form: Form) throws {
        let (fixture, sections) = try make(form)
        let closed = sections.rows { $0.name == "C" }
        #expect(text(closed) == "xABCcd")
        sections.move(fromOffsets: [4], toOffset: 2, in: closed)
        #expect(text(sections.rows()) == "xAabcBCd")
        try fixture.context.save()
        let filtered = Sections(sections.headings) { $0.list(form).filter { $0.name != "b" } }
        filtered.move(fromOffsets: [1], toOffset: 2, in: filtered.rows())
        #expect(!fixture.context.hasChanges)
        filtered.move(fromOffsets: [5], toOffset: 2, in: filtered.rows())
        #expect(text(sections.rows()) == "xAabdcBC")
    }

    @Test(arguments: Form.allCases) func aDropAmongRowsThatHaveChangedLosesNothing(form: Form) throws {
        let (fixture, sections) = try make(form)
        let rows = sections.rows()
        sections.headings.delete(sections.headings[1])
        sections.headings[1].list(form).delete(atOffsets: [0])
        try fixture.context.save()
        sections.move(fromOffsets: [2], toOffset: 5, in: rows)
        sections.move(fromOffsets: [0, 6], toOffset: 6, in: rows)
        try fixture.context.save()
        #expect(text(sections.rows()) == "AabCxd")
    }

    @Test(arguments: Form.allCases) func aDropUnderAHeadingThatHasLeftMovesNothing(form: Form) throws {
        let (fixture, all) = try make(form)
        let sections = Sections(all.headings.filter { $0.name != "gone" }, leading: fixture.board) {
            $0.list(form)
        }
        let rows = sections.rows()
        sections.headings[2].name = "gone"
        sections.move(fromOffsets: [0], toOffset: 7, in: rows)
        #expect(text(sections.rows()) == "xAabB")
    }

    @Test(arguments: Form.allCases) func aSelectionArrivesInTheOrderThatItShowedIn(form: Form) throws {
        let (fixture, sections) = try make(form)
        let selection = Set(
            fixture.list.entries.map(\.id) + sections.headings.flatMap { $0.list(form).entries.map(\.id) })
        sections.move(ids: selection, under: sections.headings.entries[1].id, before: nil)
        #expect(text(sections.rows()) == "ABxabcdC")
    }
}
