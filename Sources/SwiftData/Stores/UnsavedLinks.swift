import RowStore
import StoreContract
import Synchronization

/// The rows whose relationships a container's contexts have changed, and not yet saved. Any thread can ask.
///
/// Sync waits with a deletion that would take one, since the save may be a move out of its reach.
package final class UnsavedLinks: Sendable {
    package struct Row: Hashable, Sendable {
        package let entity: String
        package let number: Int64
    }

    /// Nothing is noted until an engine turns this on.
    package let isNoting = Atomic(false)
    private let byContext = Locked<[ObjectIdentifier: Set<Row>]>([:])

    package var rows: [Row] { byContext.withLock { Array($0.values.joined()) } }

    func note(_ number: Int64, of entity: String, in context: AnyObject) {
        byContext.withLock {
            _ = $0[ObjectIdentifier(context), default: []].insert(Row(entity: entity, number: number))
        }
    }

    func forgetAll(in context: AnyObject) {
        byContext.withLock { $0[ObjectIdentifier(context)] = nil }
    }
}
