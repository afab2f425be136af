import StoreContract

/// Hears of every change that bears on one list's order: to its owner's relationship, a holder, or an item.
final class OrderWatch {
    /// The properties of one model type.
    typealias Subject = (type: Any.Type, keyPaths: [AnyKeyPath])

    private let owners: any ModelWatch
    private let holders: any ModelWatch
    /// `nil` where items are their own holders.
    private let items: (any ModelWatch)?
    private let itemsRepeat: Bool

    /// Returns `nil` if the store cannot report all of the form's changes.
    init?(_ form: any OwnedForm, services: any ContextServices) {
        let subjects: [Subject] = form.watchedSubjects
        let watches: [any ModelWatch] = subjects.compactMap {
            services.makeWatch(on: $0.keyPaths, of: $0.type)
        }
        guard watches.count == subjects.count else {
            for watch in watches { watch.end() }
            return nil
        }
        owners = watches[0]
        holders = watches[1]
        items = watches.dropFirst(2).first
        itemsRepeat = form.repetition == .any
    }

    deinit {
        owners.end()
        holders.end()
        items?.end()
    }

    /// Observation counts asking as a read of the whole list, so all three are always asked.
    var hasChanged: Bool {
        let changes: (Bool, Bool, Bool) = (owners.hasChanged, holders.hasChanged, items?.hasChanged ?? false)
        return changes.0 || changes.1 || changes.2
    }

    var isObserved: Bool { owners.isObserved }

    /// While paused, it ignores what this context does, since the edit under way updates the order itself.
    func setPaused(_ isPaused: Bool) {
        owners.isPaused = isPaused
        holders.isPaused = isPaused
        items?.isPaused = isPaused
    }

    func start(_ owner: AnyObject, _ groups: [[Row]]) {
        owners.add(owner)
        for rows in groups {
            for index in rows.indices { add(rows[index]) }
        }
        owners.reset()
        holders.reset()
        items?.reset()
    }

    func stop(_ owner: AnyObject, _ groups: [[Row]]) {
        owners.remove(owner)
        for row in groups.joined() {
            holders.remove(row.holder)
            removeItem(of: row)
        }
    }

    func add(_ row: borrowing Row) {
        holders.add(row.holder)
        if let item = row.separateItem { items?.add(item) }
    }

    /// An item that can repeat stays watched, since it may have another row.
    func remove(_ row: Row) {
        holders.remove(row.holder)
        if !itemsRepeat { removeItem(of: row) }
    }

    func removeItem(of row: Row) {
        if let item = row.separateItem { items?.remove(item) }
    }
}
