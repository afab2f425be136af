import Foundation
import SwiftData
import TestSupport
import Testing

/// A value that registers its own changes, as an app's code would.
private final class Counter {
    let manager = UndoManager()
    private(set) var value = 0

    init(groupsByEvent: Bool = false) { manager.groupsByEvent = groupsByEvent }

    func set(_ new: Int) {
        manager.registerUndo(withTarget: self) { [value] in $0.set(value) }
        value = new
    }
}

@ModelActor private actor Renamer {
    func start() throws {
        try modelContext.saved(Toy("0"))
        modelContext.undoManager = UndoManager()
    }

    func rename(_ names: String...) throws {
        for name in names { try modelContext.only(Toy.self).name = name }
    }

    func undo() throws -> String {
        modelContext.undoManager?.undo()
        return try modelContext.only(Toy.self).name
    }
}

extension UndoManager {
    /// A manager for which each edit is a step.
    static var stepwise: UndoManager {
        let manager = UndoManager()
        manager.groupsByEvent = false
        return manager
    }

    func step(_ body: () throws -> Void) rethrows {
        beginUndoGrouping()
        defer { endUndoGrouping() }
        try body()
    }
}

@Suite struct UndoManagerTests {
    @Test func aNewRegistrationEndsWhatCouldBeRedone() {
        let counter = Counter()
        for value in 1...3 { counter.set(value) }
        counter.manager.undo()
        counter.manager.undo()
        counter.manager.redo()
        #expect([counter.value, counter.manager.undoCount, counter.manager.redoCount] == [2, 2, 1] as [Int])
        counter.set(9)
        #expect(!counter.manager.canRedo)
        for _ in 0..<5 { counter.manager.undo() }
        #expect(counter.value == 0)
        #expect(!counter.manager.canUndo)
    }

    @Test func groupsNestAndTheInnerOneCanBeUndoneAlone() {
        let counter = Counter()
        counter.manager.step {
            counter.set(1)
            counter.manager.step { counter.set(2) }
            counter.manager.step {
                counter.set(3)
                #expect(counter.manager.groupingLevel == 2)
            }
            counter.manager.undoNestedGroup()
            #expect(counter.value == 2)
        }
        counter.manager.undo()
        #expect(counter.value == 0)
        counter.manager.redo()
        #expect(counter.value == 2)
    }

    @Test func aNameFollowsItsStep() {
        let counter = Counter()
        counter.manager.step {
            counter.manager.setActionName("Raise")
            counter.set(1)
        }
        counter.set(2)
        #expect(counter.manager.undoMenuItemTitle == "Undo")
        counter.manager.setActionName("Double")
        counter.manager.undo()
        #expect(counter.manager.undoMenuItemTitle == "Undo Raise")
        #expect(counter.manager.redoMenuItemTitle == "Redo Double")
        counter.manager.redo()
        #expect([counter.manager.undoActionName, counter.manager.redoActionName] == ["Double", ""])
    }

    @Test func levelsDropTheOldestSteps() {
        let counter = Counter()
        for value in 1...4 { counter.set(value) }
        counter.manager.levelsOfUndo = 2
        counter.set(5)
        while counter.manager.canUndo { counter.manager.undo() }
        #expect(counter.value == 3)
    }

    @Test func registrationCanBeDisabledAndActionsRemoved() {
        let counter = Counter()
        let other = Counter()
        counter.manager.disableUndoRegistration()
        counter.set(1)
        counter.manager.enableUndoRegistration()
        #expect(!counter.manager.canUndo)
        counter.set(2)
        counter.manager.registerUndo(withTarget: other) { $0.set(7) }
        counter.manager.removeAllActions(withTarget: other)
        counter.manager.undo()
        #expect([counter.value, other.value] == [1, 0] as [Int])
        counter.manager.removeAllActions()
        #expect(!counter.manager.canRedo)
    }

    @Test func handlersKnowWhichWayTheyRunAndObserversAreTold() {
        let counter = Counter()
        let names = Log<Notification.Name>()
        let tokens = [.NSUndoManagerWillUndoChange, .NSUndoManagerDidUndoChange, .NSUndoManagerDidRedoChange]
            .map {
                NotificationCenter.default.addObserver(forName: $0, object: counter.manager, queue: nil) {
                    names.append($0.name)
                }
            }
        defer { for token in tokens { NotificationCenter.default.removeObserver(token) } }
        var states: [[Bool]] = []
        func note(_ counter: Counter) {
            states.append([counter.manager.isUndoing, counter.manager.isRedoing])
            counter.manager.registerUndo(withTarget: counter, handler: note)
        }
        note(counter)
        counter.manager.undo()
        counter.manager.redo()
        withExtendedLifetime(counter) {}
        #expect(states == [[false, false], [true, false], [false, true]])
        #expect(
            names.values == [
                .NSUndoManagerWillUndoChange, .NSUndoManagerDidUndoChange, .NSUndoManagerDidRedoChange,
            ])
    }

    @MainActor @Test func anEventOfTheMainActorIsOneStep() async {
        let counter = Counter(groupsByEvent: true)
        counter.set(1)
        counter.set(2)
        await withCheckedContinuation { continuation in DispatchQueue.main.async { continuation.resume() } }
        #expect(counter.manager.groupingLevel == 0)
        counter.manager.setActionName("Raise")
        counter.set(3)
        counter.set(4)
        counter.manager.undo()
        #expect([counter.manager.undoActionName, counter.manager.redoActionName] == ["", "Raise"])
        #expect(counter.value == 2)
        counter.manager.undo()
        #expect(counter.value == 0)
    }

    @Test func aJobOfAModelActorIsOneStep() async throws {
        let renamer = Renamer(modelContainer: try ModelContext.inMemory(Toy.self).container)
        // An optimized build makes one job of calls that follow each other.
        try await Task { try await renamer.start() }.value
        try await Task { try await renamer.rename("1", "2") }.value
        try await Task { try await renamer.rename("3", "4") }.value
        #expect(try await [renamer.undo(), renamer.undo()] == ["2", "0"])
    }
}
