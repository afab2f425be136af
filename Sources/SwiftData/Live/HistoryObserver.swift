import Observation
import RowStore
import StoreContract

/// Counts the transactions that any context, process or sync saves, for Observation to follow.
///
/// ```swift
/// let observer = try HistoryObserver(observedModels: [Song.self], modelContainer: container)
/// for await _ in Observations({ observer.eventCounter }) { try sendNewHistory() }
/// ```
public final class HistoryObserver: Observable, @unchecked Sendable {
    private struct State {
        /// By store: the last transaction that has been looked at.
        var positions: [Int64]
        var count: Int = 0
    }

    /// The container whose stores it follows.
    public let modelContainer: ModelContainer
    /// A transaction counts only if it changes a model of one of these types. With none, every type does.
    public let observedModels: [any PersistentModel.Type]
    /// A transaction counts only if it has one of these authors. With none, every transaction does.
    public let authors: Set<String>

    private let announcer: Announcer
    private let state: Locked<State>
    private var listener: CommitListener?

    /// Starts to follow a container's history.
    ///
    /// - Parameters:
    ///   - historyTokens: By the identity of a store, the token to count from. Without one it counts from now.
    ///   - observedModels: The types whose changes count, or none for all.
    ///   - authors: The authors whose transactions count, or none for all.
    ///   - modelContainer: The container.
    ///   - isolation: The actor on which observers are told. With `nil` they are told on any thread.
    public init(
        historyTokens: [String: any HistoryToken]? = nil, observedModels: [any PersistentModel.Type] = [],
        authors: Set<String> = [], modelContainer: ModelContainer,
        isolation: isolated (any Actor)? = #isolation
    ) throws {
        let database: Database = modelContainer.database
        for type in observedModels { _ = try database.store(of: database.modelClass(for: type)) }
        self.modelContainer = modelContainer
        self.observedModels = observedModels
        self.authors = authors
        announcer = Announcer(on: isolation)
        state = Locked(
            State(
                positions: try database.stores.map {
                    try Self.start(in: $0, historyTokens?[$0.identity.text], database)
                }))
        listener = database.feed.listen { [weak self] _ in self?.catchUp() }
        for store in database.stores { store.watchOutsideCommits() }
        catchUp()
    }

    /// How many transactions have counted. Some that left the history before they were read count as one.
    public var eventCounter: Int {
        announcer.access()
        return state.withLock { $0.count }
    }

    private static func start(in store: Store, _ token: (any HistoryToken)?, _ database: Database) throws
        -> Int64
    {
        guard let token else { return try database.read(from: store) { try $0.newestHistoryID() } }
        guard let own = token as? DefaultHistoryToken, own.store == store.identity.text else {
            throw SwiftDataError.invalidTransactionFetchRequest.because(
                "A history token is listed under a store that it is not from. Use its storeIdentifier as the key."
            )
        }
        return own.transaction
    }

    private func catchUp() {
        let database: Database = modelContainer.database
        for (offset, store) in database.stores.enumerated() {
            // A store that cannot be read now is read at its next commit. The connection comes before the lock.
            let hasNewTransactions: Bool? = try? store.read { reader in
                state.withLock { state in
                    let (count, newest): (Int, Int64) =
                        (try? reader.atOneMoment {
                            try newTransactions(after: state.positions[offset], reader)
                        })
                        ?? (1, (try? reader.newestHistoryID()) ?? state.positions[offset])
                    state.positions[offset] = max(newest, state.positions[offset])
                    state.count += count
                    return count > 0
                }
            }
            if hasNewTransactions == true { announcer.announce() }
        }
    }

    private func newTransactions(after position: Int64, _ reader: RowReader) throws -> (
        count: Int, newest: Int64
    ) {
        let newest: Int64 = try reader.newestHistoryID()
        let classes = try RowClasses(reader, in: modelContainer.database, historyAfter: position)
        var read: Int64 = 0
        var count: Int = 0
        try reader.forEachHistoryEntry(after: position) { entry in
            read += 1
            if try isWanted(entry, classes) { count += 1 }
            return true
        }
        return (count + (read < newest &- position ? 1 : 0), newest)
    }

    private func isWanted(_ entry: HistoryEntry, _ classes: RowClasses) throws -> Bool {
        guard authors.isEmpty || entry.author.map(authors.contains) == true else { return false }
        guard !observedModels.isEmpty else { return true }
        return try ModelChanges(entry, in: modelContainer.database, classes).hasChange { concrete in
            sequence(first: concrete, next: \.superclass).contains { own in
                observedModels.contains { $0 == own.type }
            }
        }
    }
}
