import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// The phone and the tablet both start with P = A B C, and Q = Z.
@MainActor struct Race {
    nonisolated static let forms: [Form] = [.cascading, .direct]

    let pair: Pair
    let undoManager = UndoManager()
    private let phoneIsFirst: Bool

    var phone: SimulatedDevice { pair.one }
    var tablet: SimulatedDevice { pair.other }

    init(_ form: Form, phoneIsFirst: Bool = true) async throws {
        pair = try await Pair(.intent, form, "A B C")
        self.phoneIsFirst = phoneIsFirst
        try pair.list(pair.one, "Q").append(Card("Z"))
        try await pair.cloud.settle()
        undoManager.groupsByEvent = false
        phone.context.undoManager = undoManager
    }

    func move(_ name: String, to board: String, on device: SimulatedDevice, saving: Bool = true) throws {
        try pair.list(device, board).move([pair.card(name, on: device)], before: nil)
        if saving { try device.context.save() }
    }

    func deleteP(on device: SimulatedDevice, saving: Bool = true) throws {
        device.context.delete(try device.context.only(Board.self) { $0.name == "P" })
        if saving { try device.context.save() }
    }

    func rename(_ name: String, to new: String, on device: SimulatedDevice, saving: Bool = true) throws {
        try pair.card(name, on: device).name = new
        if saving { try device.context.save() }
    }

    func text(on device: SimulatedDevice) throws -> String {
        let boards = try device.context.all(Board.self).filter { $0.name != "R" }.sorted { $0.name < $1.name }
        let listed = boards.flatMap { $0[pair.form] }
        let strays = try device.context.all(Card.self).filter { !listed.contains($0) }
        return (boards.map { "\($0.name): \($0[pair.form].names)" } + strays.map { "stray \($0.name)" })
            .joined(separator: ", ")
    }

    /// What every device shows in the end, a new one too.
    func result() async throws -> Set<String> {
        try await (phoneIsFirst ? phone : tablet).push()
        try await pair.cloud.settle()
        let newcomer = try pair.cloud.makeDevice(for: Board.self)
        try await newcomer.sync()
        return Set(try [phone, tablet, newcomer].map(text))
    }
}

@MainActor @Suite struct RaceTests {
    @Test(arguments: Race.forms, [true, false]) func theLaterDragWins(form: Form, phoneIsFirst: Bool)
        async throws
    {
        let race = try await Race(form, phoneIsFirst: phoneIsFirst)
        try race.move("A", to: "P", on: race.tablet)
        try race.pair.list(race.phone).move(fromOffsets: [0], toOffset: 2)
        try race.phone.context.save()
        #expect(try await race.result() == ["P: B A C, Q: Z"])
    }

    @Test(arguments: Race.forms) func anEditBeatsWhatItSawWhateverTheClocks(form: Form) async throws {
        let race = try await Race(form)
        race.tablet.clockError = .seconds(86_400)
        try race.rename("A", to: "early", on: race.tablet)
        try await race.pair.cloud.settle()
        try race.rename("early", to: "late", on: race.phone)
        #expect(try await race.result() == ["P: late B C, Q: Z"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUnsavedDragGivesWayToAMoveThatArrives(
        form: Form, isRead: Bool
    ) async throws {
        let race = try await Race(form)
        try race.move("A", to: "P", on: race.phone, saving: false)
        try race.pair.list(race.tablet, "Q").insert(race.pair.card("A", on: race.tablet), at: 0)
        try await race.tablet.push()
        try await race.phone.pull()
        if isRead { #expect(try race.text(on: race.phone) == "P: B C, Q: A Z") }
        #expect(try await race.result() == ["P: B C, Q: A Z"])
    }

    @Test(arguments: Race.forms) func anUnsavedDragGivesWayToAMoveOfARowThatWasThenDeleted(form: Form)
        async throws
    {
        let race = try await Race(form)
        let card = try race.pair.card("A", on: race.phone)
        let list = try race.pair.list(race.phone, "Q")
        list.insert(card, at: 0)
        list.insert(Card("Y"), at: 0)
        try race.phone.context.save()
        list.delete(card)
        try await race.phone.push()
        try race.move("A", to: "P", on: race.tablet, saving: false)
        try await race.tablet.pull()
        try await race.tablet.push()
        try race.phone.engine.restore(try #require(try race.phone.engine.recentlyDeleted().first))
        #expect(try await race.result() == ["P: B C, Q: Y A Z"])
    }

    @Test(arguments: Race.forms) func undoingALaterEditLetsADeletionTakeNoMore(form: Form) async throws {
        let race = try await Race(form)
        let card = try race.pair.card("A", on: race.phone)
        try race.deleteP(on: race.phone, saving: false)
        try race.pair.list(race.tablet).append(Card("N"))
        try await race.tablet.push()
        try await race.phone.pull()
        card.name = "a"
        try race.phone.context.save()
        race.undoManager.undo()
        #expect(try await race.result() == ["P: N, Q: Z"])
    }

    @Test(arguments: Race.forms) func aDragAfterAnUndoGivesWayToAMoveThatArrives(form: Form) async throws {
        let race = try await Race(form)
        try race.deleteP(on: race.phone)
        race.undoManager.undo()
        try race.move("A", to: "P", on: race.phone, saving: false)
        try race.pair.list(race.tablet, "Q").insert(race.pair.card("A", on: race.tablet), at: 0)
        try race.pair.list(race.tablet, "Q").append(contentsOf: [Card](named: "X Y"))
        try await race.tablet.push()
        let key =
            try race.pair.card("A", on: race.tablet).superitem?.position
            ?? race.pair.card("A", on: race.tablet).position
        try await race.phone.pull()
        #expect(try await race.result() == ["P: B C, Q: A Z X Y"])
        let card = try race.pair.card("A", on: race.tablet)
        #expect(card.superitem?.position ?? card.position == key)
    }

    @Test(arguments: Race.forms) func anUnsavedDragOutlastsItsListsGoingAndComingBack(form: Form) async throws
    {
        let race = try await Race(form)
        try race.deleteP(on: race.tablet)
        try race.pair.list(race.phone).append(contentsOf: [Card](named: "M N"))
        try await race.phone.push()
        try await race.phone.pull()
        try await race.tablet.push()
        try race.move("M", to: "P", on: race.phone, saving: false)
        try await race.phone.pull()
        #expect(try race.text(on: race.phone) == "Q: Z, stray M, stray N")
        try await race.tablet.sync()
        try await race.phone.pull()
        #expect(try await race.result() == ["P: N M, Q: Z"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUndoneRemovalKeepsADragThatArrivedBeforeItsSave(
        form: Form, isSaved: Bool
    ) async throws {
        let race = try await Race(form)
        try race.pair.list(race.phone).delete(race.pair.card("A", on: race.phone))
        try race.move("A", to: "P", on: race.tablet)
        try await race.tablet.push()
        try await race.phone.pull()
        if isSaved { try race.phone.context.save() }
        race.undoManager.undo()
        #expect(try await race.result() == ["P: B C A, Q: Z"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUnsavedMoveOutlivesADeletionThatArrives(
        form: Form, engineSeesIt: Bool
    ) async throws {
        let race = try await Race(form)
        race.phone.context.container.database.unsavedLinks.isNoting.store(engineSeesIt, ordering: .relaxed)
        let card = try race.pair.card("B", on: race.phone)
        try race.move("B", to: "Q", on: race.phone, saving: false)
        try race.deleteP(on: race.tablet)
        try await race.tablet.push()
        try await race.phone.pull()
        #expect(try race.pair.list(race.phone, "Q").elements.names == (engineSeesIt ? "Z B" : "Z"))
        #expect(try await race.result() == ["Q: Z B"])
        #expect(try race.pair.list(race.phone, "Q").last == card)
    }

    @Test(arguments: Race.forms, [true, false]) func anUnsavedRowKeepsItsListFromADeletionThatArrives(
        form: Form, engineSeesIt: Bool
    ) async throws {
        let race = try await Race(form)
        race.phone.context.container.database.unsavedLinks.isNoting.store(engineSeesIt, ordering: .relaxed)
        try race.pair.list(race.phone).append(Card("N"))
        try race.deleteP(on: race.tablet)
        try await race.tablet.push()
        try await race.phone.pull()
        #expect(try await race.result() == ["P: N, Q: Z"])
    }

    @Test(arguments: Race.forms) func anUnsavedDeletionTakesNothingThatArrivesAfterIt(form: Form) async throws
    {
        let race = try await Race(form)
        try race.deleteP(on: race.phone, saving: false)
        try race.pair.list(race.tablet).append(Card("N"))
        try await race.tablet.push()
        try await race.phone.pull()
        #expect(try await race.result() == ["P: N, Q: Z"])
    }

    @Test(arguments: Race.forms, [true, false]) func aRowThatMovesBetweenTwoDeletedListsStays(
        form: Form, isSaved: Bool
    ) async throws {
        let race = try await Race(form)
        race.phone.context.delete(try race.phone.context.only(Board.self) { $0.name == "Q" })
        try race.deleteP(on: race.phone, saving: isSaved)
        try race.move("B", to: "Q", on: race.tablet)
        try await race.tablet.push()
        try await race.phone.pull()
        #expect(try await race.result() == ["Q: B"])
    }

    @Test(arguments: Race.forms, [(true, true), (true, false), (false, true), (false, false)])
    func aRenameBeforeADeletionThatLosesStays(form: Form, way: (isSavedFirst: Bool, phoneIsFirst: Bool))
        async throws
    {
        let race = try await Race(form, phoneIsFirst: way.phoneIsFirst)
        try race.rename("B", to: "new", on: race.phone, saving: way.isSavedFirst)
        try race.deleteP(on: race.phone)
        try race.move("B", to: "Q", on: race.tablet)
        #expect(try await race.result() == ["Q: Z new"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUndoneDeletionKeepsAnotherDevicesRename(
        form: Form, arrivesFirst: Bool
    ) async throws {
        let race = try await Race(form)
        try race.rename("B", to: "new", on: race.tablet)
        try race.pair.list(race.phone).delete(race.pair.card("B", on: race.phone))
        if arrivesFirst { try await race.tablet.push() }
        try race.phone.context.save()
        try await race.phone.sync()
        race.undoManager.undo()
        #expect(try await race.result() == ["P: A new C, Q: Z"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUndoneCascadeKeepsAnotherDevicesMove(
        form: Form, arrivesFirst: Bool
    ) async throws {
        let race = try await Race(form)
        try race.move("B", to: "Q", on: race.tablet)
        try race.deleteP(on: race.phone)
        if arrivesFirst { try await race.tablet.push() }
        try await race.phone.sync()
        race.undoManager.undo()
        #expect(try race.text(on: race.phone) == (arrivesFirst ? "P: A C, Q: Z B" : "P: A B C, Q: Z"))
        #expect(try await race.result() == ["P: A C, Q: Z B"])
    }

    @Test(arguments: Race.forms) func aMoveThatArrivesBetweenAnUndoAndItsSaveDoublesNothing(form: Form)
        async throws
    {
        let race = try await Race(form)
        try race.move("B", to: "Q", on: race.tablet)
        try race.deleteP(on: race.phone)
        try await race.phone.sync()
        race.undoManager.undo()
        try race.rename("B", to: "new", on: race.phone, saving: false)
        try await race.tablet.sync()
        try await race.phone.pull()
        #expect(try await race.result() == ["P: A C, Q: Z new"])
    }

    @Test(arguments: Race.forms, [true, false]) func anUndoFillsTheListThatStayedForANewRow(
        form: Form, isShown: Bool
    ) async throws {
        let race = try await Race(form)
        let board = try race.phone.context.only(Board.self) { $0.name == "P" }
        try race.pair.list(race.tablet).append(Card("N"))
        try race.deleteP(on: race.phone)
        try await race.pair.cloud.settle()
        let shown = try isShown ? race.phone.context.all(Board.self) : []
        race.undoManager.undo()
        #expect(board[form].names == "A B C N")
        #expect(try await race.result() == ["P: A B C N, Q: Z"])
        withExtendedLifetime(shown) {}
    }

    @Test(arguments: Race.forms, [true, false]) func aRowThatTheOriginalDeletedDoesNotComeBackFromItsCopy(
        form: Form, copyIsFirst: Bool
    ) async throws {
        let race = try await Race(form)
        try race.pair.list(race.phone).append(Card("N"))
        try race.phone.context.save()
        let copy = try race.pair.cloud.makeDevice(copying: race.phone)
        try race.pair.list(race.phone).delete(race.pair.card("N", on: race.phone))
        if copyIsFirst { try await copy.push() }
        #expect(try await race.result().union([race.text(on: copy)]) == ["P: A B C, Q: Z"])
    }

    @Test(arguments: 0..<3) func anUnsavedRemovalOfAnInnerListTakesNothingThatArrivesAfterIt(way: Int)
        async throws
    {
        let cloud = SimulatedCloud(seed: 1)
        let apps = try (0..<2).map { _ in
            Pantry<PantryV1>(
                device: try cloud.makeDevice(for: PantryV1.Shelf.self), linksBoxes: true, linksJars: false)
        }
        apps[0].makeShelf("S")
        for (name, owner) in [("B", "S"), ("J1", "B")] { try apps[0].put(name, in: owner, at: 0) }
        try await cloud.settle()
        if way == 2 {
            try apps[0].boxes("S")?.remove(atOffsets: [0])
        } else {
            try apps[0].delete("B", from: way == 0 ? "S" : nil)
        }
        try apps[1].put("J2", in: "B", at: 0)
        try await apps[1].device.push()
        try await apps[0].device.pull()
        try await cloud.settle()
        for app in apps { #expect(try app.view().lists == ["S": ["B"], "B": ["J2"]]) }
    }

    @Test(arguments: Race.forms) func twoUndosThatRestoreOneRowSaveItOnce(form: Form) async throws {
        let race = try await Race(form)
        try race.move("B", to: "Q", on: race.tablet)
        for name in ["P", "Q"] {
            race.undoManager.beginUndoGrouping()
            race.phone.context.delete(try race.phone.context.only(Board.self) { $0.name == name })
            try race.phone.context.save()
            race.undoManager.endUndoGrouping()
            if name == "P" { try await race.pair.cloud.settle() }
        }
        for _ in 0..<2 { race.undoManager.undo() }
        #expect(try await race.result() == ["P: A C, Q: Z B"])
    }

    @Test func aRowThatAwaitsItsValueIsNotTakenByASecondCascade() async throws {
        let cloud = SimulatedCloud(seed: 1)
        let apps = try (0..<2).map { _ in
            Pantry<PantryV1>(
                device: try cloud.makeDevice(for: PantryV1.Shelf.self), linksBoxes: true, linksJars: true)
        }
        apps[0].makeShelf("S")
        for (name, owner) in [("B1", "S"), ("B2", "S"), ("J", "B1")] {
            try apps[0].put(name, in: owner, at: 0)
        }
        try await cloud.settle()
        try apps[0].set(.photo, of: "J", to: 1)
        try apps[0].put("J", in: "B2", at: 0)
        try await apps[0].device.push()
        for box in ["B1", "B2"] {
            try apps[1].delete(box, from: nil)
            try await apps[1].device.push()
        }
        try await cloud.settle()
        for app in apps { #expect(try app.view().lists == ["S": ["B2"], "B2": ["J"]]) }
    }

    @Test func anUndoThatLeavesAListDeletedDoesNotEmptyTheOneThatSyncKept() async throws {
        let cloud = SimulatedCloud(seed: 1)
        let apps = try (0..<2).map { _ in
            Pantry<PantryV1>(
                device: try cloud.makeDevice(for: PantryV1.Shelf.self), linksBoxes: true, linksJars: true)
        }
        apps[0].makeShelf("S")
        for box in ["B1", "B2"] { try apps[0].put(box, in: "S", at: 9) }
        try await cloud.settle()
        apps[0].context.undoManager = UndoManager()
        apps[0].context.undoManager?.groupsByEvent = false
        try apps[1].put("J1", in: "B1", at: 0)
        try await apps[1].device.push()
        try apps[0].delete("B1", from: nil)
        try await apps[0].device.pull()
        try apps[0].put("J2", in: "B2", at: 0)
        try apps[0].context.save()
        apps[0].context.undoManager?.undo()
        try await apps[0].device.sync()
        try await cloud.settle()
        for app in apps { #expect(try app.view().lists == ["S": ["B1", "B2"], "B1": ["J1"], "B2": []]) }
    }

    @Test(arguments: [true, false]) func anUnsavedEditOfAGroupStaysWhole(isRead: Bool) async throws {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Binder.self) }
        let ours = try devices[0].context.saved(Binder("a"))
        try await cloud.settle()
        let theirs = try devices[1].context.only(Binder.self)
        ours.width = 3
        theirs.width = 5
        theirs.height = 6
        try await devices[1].push()
        try await devices[0].pull()
        if isRead { #expect(ours.height == 0) }
        try await cloud.settle()
        #expect([ours, theirs].map { [$0.width, $0.height] } == [[3, 0], [3, 0]])
    }

    @Test(arguments: [true, false]) func aListThatDoesNotCascadeStaysForAnUnseenRow(addIsFirst: Bool)
        async throws
    {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Tray.self) }
        let tray = try devices[0].context.saved(Tray(""))
        try await cloud.settle()
        tray.$errands.append(Chore("N"))
        devices[1].context.delete(try devices[1].context.only(Tray.self))
        try await devices[addIsFirst ? 0 : 1].push()
        try await cloud.settle()
        #expect(try devices.map { try $0.context.only(Tray.self).errands.map(\.name) } == [["N"], ["N"]])
    }
}
