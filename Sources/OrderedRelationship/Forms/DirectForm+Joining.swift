import OrderingCore
import SwiftData

// What finding a direct list's newcomers, and its cycles, asks of it.
extension DirectForm {
    var treeShape: TreeShape? {
        guard nests else { return nil }
        return TreeShape(
            parent: parent(of:), clearParent: cutCascade,
            top: { cycle, session in
                self.rows(ofPerhapsDeleted: cycle, session).min(by: self.precedes)?.holder
            })
    }

    func noteRoots(in session: ListSession) {
        if nests { session.noteOwnerless(column, isStored: column.keyPaths.count == 1) }
    }

    func countOfOwnAdditions(among joined: [AnyObject], in session: ListSession) -> Int {
        let written: Int = session.origins.countOfFirstWrites(among: joined)
        // A list that is not indexed has been loaded by that write.
        guard written > 1, !isIndexed, let owner = owner(of: joined[0]),
            session.origins.firstHome?.isSame(as: KeyOrigins.Home(ListReference(form: self, owner: owner)))
                == true
        else { return 0 }
        let members: [Item] = children.holders(of: owner)
        let identities: [ObjectIdentifier] = members.identities
        guard let start = identities.firstIndex(of: ObjectIdentifier(joined[0])) else { return 0 }
        let limit: Int = min(written, identities.count - start)
        return (0..<limit).first {
            identities[start + $0] != ObjectIdentifier(joined[$0]) || column.read(members[start + $0]).isEmpty
        } ?? limit
    }

    func joinTest(in session: ListSession) -> (AnyObject) -> Bool {
        guard let toOne = ownerKeyPath(in: session) else { return { !self.identifier(of: $0).wasSaved } }
        return session.services?.unsavedChanges?.settingTest(for: toOne)
            ?? { self.item($0).hasChanges || !self.identifier(of: $0).wasSaved }
    }

    func joinersOfUnloadedList(of owner: AnyObject, in session: ListSession) -> [AnyObject]? {
        guard ownerKeyPath(in: session) != nil,
            let joiners = session.services?.unsavedChanges?.joiners(ofUnloaded: children.keyPath, in: owner)
        else { return nil }
        var seen: Set<ObjectIdentifier> = []
        return joiners.filter { self.owner(of: $0) === owner && seen.insert(ObjectIdentifier($0)).inserted }
    }

    func mayHideNewcomers(of owner: AnyObject, in session: ListSession) -> Bool {
        let list = ListReference(form: self, owner: owner)
        if !session.expectsWillSave && session.newcomers.lists.contains(where: list.isSame) { return true }
        guard session.context.hasChanges, let toOne = ownerKeyPath(in: session) else { return false }
        let joiners: [AnyObject]? =
            session.services?.unsavedChanges != nil
            ? joinersOfUnloadedList(of: owner, in: session)
            : PendingChanges(in: session).models(setting: toOne).filter { self.owner(of: $0) === owner }
        let home = KeyOrigins.Home(list)
        let mayHaveJoined: (AnyObject) -> Bool = joinTest(in: session)
        return joiners?.contains { holder in
            !item(holder).isDeleted && mayHaveJoined(holder)
                && !session.origins.isOwn(row(of: holder), at: home, in: self)
        } ?? true
    }

    /// Only another context shows the stored values of a model that has changes.
    func storedPlaces(of holders: [AnyObject], _ session: ListSession) -> [PersistentIdentifier: StoredPlace]
    {
        let context = ModelContext(session.context.container)
        context.autosaveEnabled = false
        var places: [PersistentIdentifier: StoredPlace] = [:]
        for start in stride(from: 0, to: holders.count, by: TwinFinder.batchSize) {
            let batch: [PersistentIdentifier] = holders[start...].prefix(TwinFinder.batchSize).map(
                identifier(of:))
            let descriptor = FetchDescriptor(
                predicate: Condition.isAmong(batch, by: children.holderID).predicate)
            for child in (try? context.fetch(descriptor)) ?? [] {
                places[child.persistentModelID] = StoredPlace(
                    key: column.read(child), owner: owner(of: child).map(identifier(ofOwner:)))
            }
        }
        return places
    }

    /// Apple's store traps on reading a model that was deleted before it was loaded, so the store is asked for its key.
    private func rows(ofPerhapsDeleted nodes: [AnyObject], _ session: ListSession) -> [Row] {
        let unread: [AnyObject] =
            session.held.isTold ? [] : nodes.filter { item($0).isDeleted && identifier(of: $0).wasSaved }
        let stored: [PersistentIdentifier: StoredPlace] =
            unread.isEmpty ? [:] : storedPlaces(of: unread, session)
        return nodes.map { node in
            guard let key = stored[identifier(of: node)]?.key else { return column.storedRow(item(node)) }
            return Position(key: key).map { Row(node, item: node, at: $0) }
                ?? Row(holder: node, order: .min, text: key, kind: .unplaced)
        }
    }
}
