import Foundation
import RowStore

extension ModelContext {
    /// The keys in the `userInfo` of ``didSave``. The raw value of a key for models maps to an array of ``PersistentIdentifier``.
    public enum NotificationKey: String, Sendable {
        /// The models that were inserted.
        case insertedIdentifiers = "inserted"
        /// The models whose attributes or to-one relationships were written.
        case updatedIdentifiers = "updated"
        /// The models that were deleted, by cascades too.
        case deletedIdentifiers = "deleted"
        /// The save's ``DefaultHistoryToken`` for each store that it wrote, by the store's identity.
        case historyTokens
        /// Never present here, since a save lists all that it changes.
        case invalidatedAllIdentifiers = "invalidatedAll"
        /// Never present here, since a context is not pinned to a moment of its store.
        case queryGeneration
    }

    /// Posted before a save that has changes, with the context as its object. What an observer changes is saved too.
    public static let willSave = Notification.Name("ModelContextWillSave")

    /// Posted after a save has been committed, with the context as its object.
    public static let didSave = Notification.Name("ModelContextDidSave")

    func postWillSave() {
        amendingLastStep { post(Self.willSave) { nil } }
    }

    /// A save is no undo step, so what is changed on its account joins the one before it.
    func amendingLastStep(_ body: () -> Void) {
        let journal: Journal? = workspace.journal
        journal?.isAmending = true
        body()
        journal?.isAmending = false
    }

    func postDidSave(_ commit: Commit) {
        post(Self.didSave) { userInfo(for: commit) }
    }

    private func post(_ name: Notification.Name, userInfo: () -> [AnyHashable: Any]?) {
        guard !workspace.imitation.contains(.noSaveNotifications) else { return }
        NotificationCenter.default.post(name: name, object: self, userInfo: userInfo())
    }

    /// `nil` unless the table has subclasses.
    private func identifiersWithClasses(of rows: [Int64], in table: Table, _ commit: Commit)
        -> [PersistentIdentifier]?
    {
        guard !rows.isEmpty, let modelClass = workspace.database.modelClass(of: table),
            modelClass.classAttribute != nil
        else { return nil }
        return try? workspace.database.store(of: modelClass).read { reader in
            let classes = RowClasses(reader, tombstones: commit.tombstones)
            return try rows.compactMap { try classes.identifier(ofRow: $0, in: modelClass) }
        }
    }

    private func userInfo(for commit: Commit) -> [AnyHashable: Any] {
        func identifiers(_ rows: (Commit.TableChanges) -> [Int64]) -> [PersistentIdentifier] {
            var all: [PersistentIdentifier] = []
            for changes in commit.tables {
                let keys: [Int64] = rows(changes)
                if let typed = identifiersWithClasses(of: keys, in: changes.table, commit) {
                    all += typed
                    continue
                }
                let entity: String = changes.table.name
                let store: String = changes.store.text
                all.reserveCapacity(all.count + keys.count)
                for key in keys {
                    all.append(PersistentIdentifier(entityName: entity, store: store, key: key))
                }
            }
            return all
        }
        var tokens: [String: DefaultHistoryToken] = Dictionary(minimumCapacity: commit.marks.count)
        for mark in commit.marks { tokens[mark.store.text] = DefaultHistoryToken(mark) }
        return [
            NotificationKey.insertedIdentifiers.rawValue: identifiers(\.inserted),
            NotificationKey.updatedIdentifiers.rawValue: identifiers { changes in
                var seen: Set<Int64> = []
                return changes.updated.map(\.row).filter { seen.insert($0).inserted }
            },
            NotificationKey.deletedIdentifiers.rawValue: identifiers(\.deleted),
            NotificationKey.historyTokens.rawValue: tokens,
        ]
    }
}
