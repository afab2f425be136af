import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing

@Suite struct HistorySyncTests {
    @Test func whatSyncBringsIsInTheHistoryAndInLiveResults() async throws {
        let server = try LocalSyncServer()
        let one = try Device(server)
        let other = try Device(server)
        let results = try ResultsObserver<Note, Never>(modelContext: other.context)
        let history = try HistoryObserver(
            observedModels: [Note.self], modelContainer: other.context.container)
        one.context.insert(Note("A"))
        try await one.sync()
        try await other.sync()
        try await other.sync()
        #expect(results.results.map(\.title) == ["A"])
        #expect(history.eventCounter == 1)
        let changes = try other.context.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>()).flatMap(
            \.changes)
        #expect(changes.map(\.changedPersistentIdentifier) == results.results.map(\.persistentModelID))
    }

    @Test func erasingAStoreDeletesNothingElsewhere() async throws {
        let server = try LocalSyncServer()
        let one = try Device(server)
        let other = try Device(server)
        one.context.insert(Note("A"))
        try await one.sync()
        try one.context.container.erase()
        #expect(try one.titles.isEmpty)
        await #expect(throws: (any Error).self) { try await one.sync() }
        let again = try Device(server, store: one.store)
        try await again.sync()
        try await other.sync()
        #expect(try [again.titles, other.titles] == [["A"], ["A"]])
    }
}
