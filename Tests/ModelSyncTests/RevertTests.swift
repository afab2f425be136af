import Foundation
import ModelSync
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

/// A member who may only read gives up each kind of change.
@Suite struct RevertTests {
    struct ReadOnly: LargeValueServer {
        let base: any LargeValueServer

        func missingPieces(of value: LargeValue) async throws -> [Int] {
            try await base.missingPieces(of: value)
        }
        func piece(at index: Int, of value: LargeValue) async throws -> Data? {
            try await base.piece(at: index, of: value)
        }
        func largeValues() async throws -> Set<LargeValue> { try await base.largeValues() }
        func store(_ piece: Data, at index: Int, of value: LargeValue) throws {
            throw SyncError(.badRecords, "read only")
        }
        func remove(_ value: LargeValue) {}
        func identity() async throws -> String { try await base.identity() }
        func upload(_ records: [SyncRecord]) -> [UploadResult] {
            records.map { _ in .rejected(reason: "read only") }
        }

        func changes(since token: String?, limit: Int) async throws -> ChangePage {
            try await base.changes(since: token, limit: limit)
        }
    }

    enum Change: CaseIterable {
        case rename, move, insertion, removal, newList, deletedList
    }

    func text(_ device: Device, _ form: Form) throws -> String {
        try device.context.all(Board.self).map { "\($0.name): \($0[form].names)" }.joined()
            + ", \(device.context.all(Card.self).count) cards"
    }

    @Test(arguments: Race.forms, Change.allCases) func theDeviceShowsWhatTheServerHasAgain(
        form: Form, change: Change
    ) async throws {
        for (isBackwards, knowsServersCopy) in [(false, true), (true, true), (false, false)] {
            let server = try LocalSyncServer()
            let owner = try Device(server, model: Board.self)
            let reader = try Device(ReadOnly(base: server), model: Board.self)
            try owner.context.saved(Board("P"))[form] = ["A", "B", "C"].map(Card.init)
            for device in [owner, reader] { try await device.sync() }
            let board = try reader.context.only(Board.self)
            switch change {
            case .rename: board[form][1].name = "mine"
            case .move: board[form].reverse()
            case .insertion: board[form].append(Card("N"))
            case .removal: reader.context.delete(board[form][1])
            case .newList: try reader.context.saved(Board("Q"))[form] = [Card("N")]
            case .deletedList: reader.context.delete(board)
            }
            #expect(await reader.failure()?.kind == .badRecords)
            try owner.context.only(Board.self)[form][0].name = "a"
            try await owner.sync()
            let problems = try #require(await reader.failure()).problems
            // An earlier release kept none.
            if !knowsServersCopy {
                try Connection(path: reader.store.url.path).run(
                    #"UPDATE "$sync.records" SET serverBody = NULL"#)
            }
            for problem in isBackwards ? problems.reversed() : problems { try reader.engine.revert(problem) }
            if knowsServersCopy { #expect(try text(reader, form) == "P: a B C, 3 cards") }
            #expect(
                reader.engine.status.problems.isEmpty,
                "\(isBackwards) \(knowsServersCopy)")
            #expect(
                reader.engine.status.waiting == 0,
                "\(isBackwards) \(knowsServersCopy)")
            #expect(try await reader.sync()[0] == 0)
            #expect(try text(reader, form) == "P: a B C, 3 cards")
        }
    }

    @Test(arguments: [true, false]) func aLargeValueComesBack(isFileMissing: Bool) async throws {
        let server = try LocalSyncServer()
        let owner = try Device(server, model: Clip.self)
        owner.context.insert(Clip("a", video: Data(count: 5_000)))
        try await owner.sync()
        let reader = try Device(ReadOnly(base: server), model: Clip.self)
        try await reader.sync()
        let clip = try reader.context.only(Clip.self)
        if isFileMissing { clip.video = Data(count: 6_000) } else { reader.context.delete(clip) }
        try reader.context.save()
        if isFileMissing { try reader.hideFiles(true) }
        for problem in try #require(await reader.failure()).problems { try reader.engine.revert(problem) }
        #expect(try await reader.sync() == [0, 0])
        #expect(try reader.clips == owner.clips)
    }
}
