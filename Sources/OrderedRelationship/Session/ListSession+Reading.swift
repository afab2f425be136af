import StoreContract
import SwiftData

// What a session does when one of its lists is read.
extension ListSession {
    /// Comes before every call's first look at a list.
    func willRead() {
        let newTurn: MainTurn? = held.keepToThisTurn(in: context)
        guard !traits.announcesEveryChange else { return }
        signals.depend(on: .unannouncedChange)
        if !isDrawn { isDrawn = MainQueue.isCurrent && trackingTest.isTracking }
        // Code that deletes through the context mostly reads the list first, so this is the time to look for that.
        newTurn?.atEnd { [weak context] in context.map(ListSession.of)?.announceDeletions() }
    }

    /// Comes when models that have no declared owner are read in the order of a column.
    func noteOwnerless<Item>(_ column: _KeyColumn<Item>, isStored: Bool = false) {
        services?.noteDrawnValues(at: column.key, in: Item.self)
        signals.depend(on: .anyEdit)
        if ownerlessColumns[column.key].map({ isStored && !$0.isStored }) ?? true {
            ownerlessColumns[column.key] = OwnerlessColumn(column, isStored: isStored)
        }
    }

    /// Whether a list's owner still has a row. Apple's store traps on reading an unloaded model that has lost it.
    func canRead(ownerOf list: ListReference) -> Bool {
        guard !traits.keepsModelsCurrent, let form = list.form.owned,
            let owner = list.owner as? any PersistentModel,
            LastContexts.context(of: owner) !== context
        else { return true }
        guard
            owner.hasChanges || owner.isDeleted || !owner.persistentModelID.wasSaved
                || form.refresh(owner: owner, in: self)
        else { return false }
        LastContexts.note(context, for: [owner])
        return true
    }

    /// Takes note of a list's rows as they are made into an order, and returns the offsets of its newcomers.
    func noteReading(_ rows: [Row], of list: ListReference) -> [Int] {
        undoListener.listen(to: context)
        let joined: [Int] = newcomers.offsets(in: rows, of: list, self)
        guard origins.notesReads else { return joined }
        let home = KeyOrigins.Home(list)
        let isNewcomer = Set<Int>(joined)
        for (offset, row) in rows.enumerated() where row.kind != .deleted {
            let origin: KeyOrigins.Origin? = origins.origin(of: row.holder, in: list.form)
            if origin == nil || (row.isVisible && !isNewcomer.contains(offset)) {
                origins.note(row, at: home)
            } else if row.kind == .hidden && !expectsWillSave,
                let item = origins.lastItem(of: row.holder, in: list.form) as? any PersistentModel
            {
                itemless.notice(row.holder, of: item)
            }
        }
        return joined
    }

    /// A list's holders, less those whose rows have gone, which Apple's arrays can keep and which trap if they are read.
    ///
    /// - Parameters:
    ///   - list: The list.
    ///   - array: Reads the owner's array.
    ///   - fetch: Fetches the list's holders, with their items. Without it each would be loaded by its own statement.
    ///   - body: Makes rows of the holders, while all that was fetched is held.
    func readHolders<Holder: PersistentModel>(
        of list: ListReference, array: () -> [Holder], fetch: () -> [Holder]?, _ body: ([Holder]) -> [Row]
    ) -> [Row] {
        guard !traits.keepsModelsCurrent else { return body(array()) }
        func isKnown(_ holder: Holder) -> Bool {
            origins.hasSeen(holder, in: list.form) || holder.isDeleted || !holder.persistentModelID.wasSaved
                || holder.hasChanges
        }
        let holders: [Holder] = array().filter { $0.modelContext != nil }
        guard !holders.allSatisfy(isKnown), let fetched = fetch() else { return body(holders) }
        let stored = Set<ObjectIdentifier>(fetched.lazy.map(ObjectIdentifier.init))
        return withExtendedLifetime(fetched) {
            body(
                array().filter {
                    $0.modelContext != nil && (stored.contains(ObjectIdentifier($0)) || isKnown($0))
                })
        }
    }

    /// Comes after an undo or a redo, which can change any list and announce none.
    func didUndo() {
        hasUndone = true
        undoCount += 1
        held.releaseAll(in: context)
        shown.forgetAll()
        signals.send(traits.announcesEveryChange ? .anyEdit : .unannouncedChange)
    }

    func releaseHeldRows(of list: ListReference) {
        guard !held.isIdle else { return }
        held.catchUp(with: context)
        if !held.isEmpty { held.release(in: list.key) }
    }

    private func announceDeletions() {
        guard isDrawn else { return }
        held.catchUp(with: context)
        if !held.isEmpty { signals.send(.unannouncedChange) }
    }
}
