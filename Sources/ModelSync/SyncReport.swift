/// How many records a sync has moved.
public struct SyncReport: Hashable, Sendable {
    /// The records that the server accepted.
    public internal(set) var uploaded: Int = 0
    /// The records that came from other devices.
    public internal(set) var downloaded: Int = 0
    /// The records that are still to be uploaded, once that is known.
    public internal(set) var waiting: Int = 0
    /// The bytes of large values that were uploaded or downloaded.
    public internal(set) var largeValueBytes: Int = 0
}

/// What has happened so far in one sync.
package struct Tally {
    var report = SyncReport()
    var problems: [String: SyncProblem] = [:]
    /// The records that are not to be offered to the server again.
    var unsendable: Set<String> = []
    /// The records that the server could not store just now.
    var postponed: Set<String> = []
    /// The records, each with a large value, whose file could not be read once already.
    var unread: Set<String> = []
    /// Whether the server refused an upload as out of date: in the last pass, and in any since this was reset.
    var hasConflicts: Bool = false
    var hasMerged: Bool = false

    package init() {}

    func isGivenUp(_ name: String) -> Bool {
        (!unsendable.isEmpty && unsendable.contains(name)) || (!postponed.isEmpty && postponed.contains(name))
    }

    package func result() throws -> SyncReport {
        guard postponed.isEmpty else {
            throw SyncError(
                .serverFailure,
                "The server could not store \(postponed.count) record(s) just now. All the others were synced. Sync again."
            )
        }
        guard problems.isEmpty else { throw SyncError(problems.values) }
        return report
    }
}
