import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct FailedListSaveTests {
    enum Next: CaseIterable { case insert, retry, move, rollBackAndRemove, removeFromOther, removeWithUndoOn }

    @Test(
        arguments: [(Form.cascading, Form.direct), (.direct, .shared), (.direct, .cascading)], Next.allCases)
    func anOwnerThatSurvivesKeepsTheRowsThatWereSpared(forms: (own: Form, other: Form), next: Next) throws {
        let context = try ModelContext.inMemory(Board.self)
        let p = try context.saved(Board("P"))
        let q = try context.saved(Board("Q"))
        let cards = [Card](named: "A B C")
        p[forms.own] = cards
        q[forms.other] = [cards[1]]
        try context.save()
        try context.connection.run(
            "CREATE TRIGGER no BEFORE DELETE ON Board BEGIN SELECT RAISE(ABORT, 'no'); END")
        if next == .removeWithUndoOn { context.undoManager = UndoManager.stepwise }
        context.delete(p)
        for _ in 0..<2 { #expect(throws: SwiftDataError.self) { try context.save() } }
        try context.connection.run("DROP TRIGGER no")
        let expected: [String]
        switch next {
        case .insert:
            context.insert(p)
            #expect(p[forms.own].names == "A B C")
            expected = ["A B C", ""]
        case .removeFromOther, .removeWithUndoOn:
            q.list(forms.other).remove(cards[1])
            context.insert(p)
            expected = ["A B C", ""]
        case .retry:
            expected = [""]
        case .move:
            q.list(forms.own).append(cards[1])
            context.insert(p)
            expected = ["A C", "B"]
        case .rollBackAndRemove:
            context.rollback()
            p.list(forms.own).remove(cards[1])
            expected = ["A C", ""]
        }
        try context.save()
        let boards = try context.sibling().all(Board.self).sorted { $0.name < $1.name }
        #expect(boards.map { $0[forms.own].names } == expected)
        #expect(
            boards.last?[forms.other].names
                == ([.removeFromOther, .removeWithUndoOn].contains(next) ? "" : "B"))
    }
}
