import StoreContract
import SwiftData

/// Stands for a row whose identity was read before its first save. Any thread can use it.
///
/// A model's identifier changes at its first save. Say that a queue appends a song, remembers its entry's `id`, and saves. That
/// `id` holds a token, which now learns the saved identifier. For as long as anyone holds the token, the row's later `id`s hold
/// it too, so they stay equal to the first and hash as it does.
final class RowToken: Hashable, @unchecked Sendable {
    /// The tokens that are still held. Its lock also guards their state, and no model is read or released under it.
    final class Table: Sendable {
        private struct Slot {
            weak var token: RowToken?
        }

        private struct State {
            var unsaved: [ObjectIdentifier: Slot] = [:]
            var saved: [PersistentIdentifier: Slot] = [:]
            var pruningCount: Int = 64

            mutating func learn(_ identifier: PersistentIdentifier, for token: RowToken) {
                guard let holder = token.holder.take() else { return }
                unsaved[ObjectIdentifier(holder)] = nil
                token.identifier = identifier
                if saved[identifier]?.token == nil { saved[identifier] = Slot(token: token) }
            }

            /// Returns the tokens that it has looked at, which must not be released under the lock.
            mutating func prune(force: Bool) -> [RowToken] {
                let isDue: Bool = unsaved.count + saved.count >= pruningCount
                guard force || isDue else { return [] }
                let held: [RowToken] = unsaved.values.compactMap(\.token)
                unsaved = unsaved.filter { $0.value.token != nil }
                if isDue {
                    saved = saved.filter { $0.value.token != nil }
                    pruningCount = 2 * (unsaved.count + saved.count) + 64
                }
                return held
            }
        }

        private let state = Locked(State())

        func identities(
            of rows: [(holder: AnyObject?, identifier: PersistentIdentifier)], in session: ListSession?
        ) -> [RowIdentity] {
            prune()
            return state.withLock { state in
                rows.map { holder, identifier in
                    let known: RowToken? = holder.flatMap { state.unsaved[ObjectIdentifier($0)]?.token }
                    guard let holder, !identifier.wasSaved else {
                        if let known { state.learn(identifier, for: known) }
                        return state.saved[identifier]?.token.map(RowIdentity.token)
                            ?? .identifier(identifier)
                    }
                    let token: RowToken = known ?? RowToken(holder, in: session)
                    state.unsaved[ObjectIdentifier(holder)] = Slot(token: token)
                    return .token(token)
                }
            }
        }

        func holder(of token: RowToken) -> (any PersistentModel)? {
            state.withLock { _ in token.holder } as? any PersistentModel
        }

        func identifier(of token: RowToken) -> PersistentIdentifier? {
            if token.home == nil || token.unannouncingContainer != nil { lookForSaves(of: [token]) }
            return state.withLock { _ in token.identifier }
        }

        /// The tokens of the models that a context is about to save for the first time.
        func tokens(ofInsertionsIn context: ModelContext) -> [RowToken] {
            guard state.withLock({ state in !state.unsaved.isEmpty }) else { return [] }
            prune(force: true)
            let models: [any PersistentModel] = context.insertedModelsArray
            return state.withLock { state in models.compactMap { state.unsaved[ObjectIdentifier($0)]?.token }
            }
        }

        /// For a store that does not announce its saves.
        func lookForSaves(in container: ModelContainer) {
            let all: [RowToken] = state.withLock { state in state.unsaved.values.compactMap(\.token) }
            lookForSaves(of: all.filter { $0.unannouncingContainer == ObjectIdentifier(container) })
        }

        func lookForSaves(of tokens: [RowToken]) {
            for token in tokens {
                guard let holder = holder(of: token), case let identifier = holder.persistentModelID,
                    identifier.wasSaved
                else { continue }
                state.withLock { state in state.learn(identifier, for: token) }
                withExtendedLifetime(holder) {}
            }
        }

        private func prune(force: Bool = false) {
            let held: [RowToken] = state.withLock { $0.prune(force: force) }
            withExtendedLifetime(held) {}
        }
    }

    /// An identity can be decoded, or be sent to another context, so the process has one table.
    static let table = Table()

    /// The session that the row was read in.
    let home: ListSession.Token?
    /// The row's container, if that may save the row unannounced.
    fileprivate let unannouncingContainer: ObjectIdentifier?
    /// It has one of these two.
    fileprivate var holder: AnyObject?
    fileprivate var identifier: PersistentIdentifier?

    private init(_ holder: AnyObject, in session: ListSession?) {
        self.holder = holder
        home = session?.token
        unannouncingContainer = session.flatMap {
            $0.hearsOfSaves ? nil : ObjectIdentifier($0.context.container)
        }
    }

    static func == (lhs: RowToken, rhs: RowToken) -> Bool { lhs === rhs }

    func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(self))
    }
}
