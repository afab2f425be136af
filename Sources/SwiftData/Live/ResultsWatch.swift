import RowStore
import StoreContract

/// Decides when live results must be fetched again, without fetching them. Any thread can use it.
///
/// A change counts if it is to something that the fetch reads, in a model that is among the results or now matches.
/// After one has counted, nothing is examined until the results are read again, so a loop of edits costs no fetches.
final class ResultsWatch: Sendable {
    private struct State {
        var dependencies: ResultsDependencies
        var isStale: Bool = true
        /// Whether there may be observers who have not been told of a change.
        var isArmed: Bool = false
        /// The saved results, or `nil` while they are not known.
        var rows: Set<Int64>?
        /// Whether the context has edits that SQL's answer for a row leaves out.
        var hasUnsavedEdits: Bool = false
        /// Whether an unsaved deletion's cascade may reach the results. Then a change to any link can alter them.
        var awaitsCascade: Bool = false
    }

    let announcer: Announcer
    private let database: Database
    /// The author of the context's own commits.
    private let author: ObjectIdentifier
    private let state: Locked<State>

    init(_ dependencies: ResultsDependencies, in workspace: Workspace, _ announcer: Announcer) {
        database = workspace.database
        author = ObjectIdentifier(workspace.observerRegistry)
        self.announcer = announcer
        state = Locked(State(dependencies: dependencies))
    }

    var isStale: Bool { state.withLock { $0.isStale } }

    /// `nil` if there is no need to examine a change.
    var dependencies: ResultsDependencies? { state.withLock { $0.isArmed ? $0.dependencies : nil } }

    /// Until ``didFetch(_:)``, every commit that touches what the fetch reads counts.
    func willFetch(_ dependencies: ResultsDependencies?, hasUnsavedEdits: Bool, awaitsCascade: Bool = false) {
        state.withLock {
            $0 = State(
                dependencies: dependencies ?? $0.dependencies, isStale: false, isArmed: true,
                hasUnsavedEdits: hasUnsavedEdits, awaitsCascade: awaitsCascade)
        }
    }

    /// With `nil` the fetch has failed, and the next read tries again.
    func didFetch(_ rows: Set<Int64>?) {
        state.withLock {
            $0.rows = rows
            $0.isStale = $0.isStale || rows == nil
        }
    }

    func setHasUnsavedEdits(_ hasEdits: Bool) {
        state.withLock { $0.hasUnsavedEdits = hasEdits }
    }

    /// Returns whether observers must be told.
    func markStale() -> Bool {
        state.withLock {
            $0.isStale = true
            return exchange(&$0.isArmed, with: false)
        }
    }

    func didCommit(_ commit: Commit?) {
        guard let dependencies else { return }
        // If the store cannot say, the fetch will give the reason.
        let counts: Bool = commit.flatMap { try? self.counts($0, dependencies) } ?? true
        if counts && markStale() { announcer.announce() }
    }

    private func counts(_ commit: Commit, _ dependencies: ResultsDependencies) throws -> Bool {
        if state.withLock({ $0.awaitsCascade }) { return true }
        guard let touched = try dependencies.rows(touchedBy: commit, in: database) else { return false }
        let (rows, hasUnsavedEdits): (Set<Int64>?, Bool) = state.withLock { ($0.rows, $0.hasUnsavedEdits) }
        let isOwn: Bool = commit.author == author
        guard let rows, !dependencies.skipsMatches, isOwn || !hasUnsavedEdits else { return true }
        return try touched.contains(where: rows.contains) || dependencies.anyMatches(among: touched)
    }
}
