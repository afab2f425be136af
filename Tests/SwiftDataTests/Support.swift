import Foundation
import RowStore
import StoreContract
import SwiftData
import SwiftDataSQLite
import Synchronization
import TestSupport
import Testing

extension ModelContext {
    var store: Store { container.database.stores[0] }

    /// The connection that writes. Use it only while no other thread does.
    var connection: Connection {
        get throws {
            var writer: Connection?
            try container.database.write(to: [store]) { writer = $0[0].reader.connection }
            return try #require(writer)
        }
    }

    /// The text of each statement that some work runs.
    func statements(during work: () throws -> Void) rethrows -> [String] {
        let log = Log<String>()
        store.trace(log.append)
        defer { store.trace(nil) }
        try work()
        return log.values
    }

    /// The statements that read rows, among those that some work runs.
    func queries(during work: () throws -> Void) rethrows -> [String] {
        try statements(during: work).filter {
            $0.hasPrefix("SELECT") && !$0.contains("$metadata") && !$0.contains("$history")
        }
    }

    /// SQLite's plan for the statement that gives a fetch its rows, a step on each line.
    func plan(of descriptor: FetchDescriptor<some PersistentModel>) throws -> String {
        let sql = try #require(try queries { _ = try fetch(descriptor) }.last)
        return try connection.rows("EXPLAIN QUERY PLAN " + sql) { $0[3].text ?? "" }.joined(separator: "\n")
    }

    /// Saves, and returns the rows that this wrote, as SQLite counts them, less a file's one row of history.
    func saveCountingRows() throws -> Int {
        let before = try connection.totalChanges
        try save()
        return try max(0, connection.totalChanges - before - (store.url == nil ? 0 : 1))
    }

    func fetch<T: PersistentModel>(_ predicate: Predicate<T>) throws -> [T] {
        try fetch(FetchDescriptor(predicate: predicate))
    }
}

final class Log<Value: Sendable>: Sendable {
    private let state = Locked<[Value]>([])

    var values: [Value] { state.withLock { $0 } }

    @Sendable func append(_ value: Value) { state.withLock { $0.append(value) } }
}

final class Flag: Sendable {
    private let state = Atomic(false)

    var isSet: Bool { state.load(ordering: .relaxed) }

    /// A flag that is set when anything that `read` reads changes.
    init(observing read: () -> Any?) {
        withObservationTracking {
            _ = read()
        } onChange: {
            self.state.store(true, ordering: .relaxed)
        }
    }
}

final class Weak {
    weak var model: AnyObject?
    init(_ model: AnyObject) { self.model = model }
}

/// Runs the test's code when it is released.
@Model final class Cell {
    /// A task-local value of a function's type crashes an optimized build.
    struct Hook {
        let run: @Sendable () -> Void
    }

    @TaskLocal static var onRelease: Hook?

    var key: Int
    var value: Int = 0
    var parent: Cell?
    @Relationship(inverse: \Cell.parent) var children: [Cell] = []

    init(_ key: Int) { self.key = key }

    deinit { Self.onRelease?.run() }
}

/// Has a relationship of every shape.
@Model final class Person {
    var name: String
    var age: Int = 0
    @Relationship(deleteRule: .cascade, inverse: \Pet.owner) var pets: [Pet] = []
    @Relationship(inverse: \Passport.holder) var passport: Passport?
    @Relationship(inverse: \Club.members) var clubs: [Club] = []
    @Relationship(deleteRule: .cascade) var reports: [Person] = []
    @Relationship(inverse: \Person.reports) var boss: Person?
    var wishes: [Toy] = []
    var favorite: Toy?

    init(_ name: String, pets: [Pet] = []) {
        self.pets = pets
        self.name = name
    }
}

@Model final class Pet {
    var name: String
    var owner: Person?

    init(_ name: String, owner: Person? = nil) {
        self.owner = owner
        self.name = name
    }
}

@Model final class Passport {
    var name: String = ""
    var holder: Person?
    init(_ name: String) { self.name = name }
}

@Model final class Club {
    var name: String = ""
    var members: [Person] = []
    init(_ name: String) { self.name = name }
}

@Model final class Toy {
    var name: String = ""
    init(_ name: String) { self.name = name }
}
