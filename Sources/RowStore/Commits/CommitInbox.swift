import StoreContract
import Synchronization

/// The commits that a reader is still to take in. Any thread can add to it.
@usableFromInline
package final class CommitInbox: Sendable {
    package struct Contents: Sendable {
        package var commits: [Commit] = []
        /// Whether any row may have changed: another process wrote, or there were too many commits to keep.
        package var hasUnknownChanges: Bool = false
        fileprivate var size: Int = 0

        package var isEmpty: Bool { commits.isEmpty && !hasUnknownChanges }
    }

    /// The most row changes that are kept for a reader that does not look.
    private static let sizeLimit: Int = 50_000

    private let contents = Locked<Contents>(Contents())
    @usableFromInline let flag = Atomic<Bool>(false)

    package init() {}

    /// Every read of a model asks.
    @inlinable package var hasWaitingCommits: Bool { flag.load(ordering: .acquiring) }

    package func take() -> Contents {
        contents.withLock { contents in
            defer { contents = Contents() }
            flag.store(false, ordering: .releasing)
            return contents
        }
    }

    func peek() -> Contents {
        contents.withLock { $0 }
    }

    /// Adds a commit, or `nil` for changes that nothing lists.
    func add(_ commit: Commit?) {
        contents.withLock { contents in
            contents.size += (commit?.size ?? 0) + 1
            if let commit, !contents.hasUnknownChanges, contents.size <= Self.sizeLimit {
                contents.commits.append(commit)
            } else {
                contents = Contents(hasUnknownChanges: true)
            }
            flag.store(true, ordering: .releasing)
        }
    }
}
