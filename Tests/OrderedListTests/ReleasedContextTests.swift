import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Models and identities that have outlived their context.
@Suite struct ReleasedContextTests {
    @Test(arguments: Form.allCases) func anEditShowsAsAnAttributesDoes(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        func load() throws -> Board {
            let context = ModelContext(fixture.context.container)
            let board = try context.only(Board.self)
            #expect(board[form].names == "A B")
            return withExtendedLifetime(context) { board }
        }
        let board = try load()
        try #require(board.modelContext == nil)
        board.list(form).append(Card("N"))
        #expect(board[form].names == "A B N")
    }

    @Test(arguments: Form.allCases) func aRowsIdentityWorksInANewContext(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        func withList<Value>(_ body: (OrderedList<Card>) -> Value) throws -> Value {
            let context = ModelContext(fixture.context.container)
            let value = body(try context.only(Board.self).list(form))
            try context.save()
            return value
        }
        for result in ["B C A", "C A B", "A B C"] {
            let id = try withList { $0.entries[0].id }
            try withList { $0.move(ids: [id], before: nil) }
            #expect(try withList { $0.elements.names } == result)
        }
    }
}
