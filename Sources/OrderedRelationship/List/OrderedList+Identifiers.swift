import SwiftData

// What SwiftUI's selections and reorder containers hand over. An identifier that names nothing is ignored.
extension OrderedList {
    /// Moves models before another, or to the end. See ``move(_:before:)``.
    ///
    /// ```swift
    /// other.$songs.move(ids: selection, before: anchorID)
    /// ```
    public func move(ids: some Sequence<PersistentIdentifier>, before anchor: PersistentIdentifier?) {
        move(
            ids.compactMap(resolve), isOrdered: !Self.isSet(ids),
            to: Destination(anchor.map(resolve), isAfter: false))
    }

    /// Moves models after another, or to the start. See ``move(_:after:)``.
    public func move(ids: some Sequence<PersistentIdentifier>, after anchor: PersistentIdentifier?) {
        move(
            ids.compactMap(resolve), isOrdered: !Self.isSet(ids),
            to: Destination(anchor.map(resolve), isAfter: true))
    }

    /// Moves rows before another, or to the end. Each leaves the list that it is in, whichever that is.
    public func move(ids: some Sequence<Entry.ID>, before anchor: Entry.ID?) {
        move(
            ids.compactMap(resolve), isOrdered: !Self.isSet(ids),
            to: Destination(anchor.map(resolve), isAfter: false))
    }

    /// Moves rows after another, or to the start. Each leaves the list that it is in, whichever that is.
    public func move(ids: some Sequence<Entry.ID>, after anchor: Entry.ID?) {
        move(
            ids.compactMap(resolve), isOrdered: !Self.isSet(ids),
            to: Destination(anchor.map(resolve), isAfter: true))
    }

    /// Takes every row of some models out of the list. See ``remove(_:)``.
    public func remove(ids: some Sequence<PersistentIdentifier>) {
        remove(ids.compactMap(resolve), deleting: false)
    }

    /// Takes rows out of the list. See ``remove(_:)``.
    public func remove(ids: some Sequence<Entry.ID>) {
        remove(ids.compactMap(resolve), deleting: false)
    }

    /// Deletes those of some models that are in the list, with their entries in every list.
    public func delete(ids: some Sequence<PersistentIdentifier>) {
        remove(ids.compactMap(resolve), deleting: true)
    }

    /// Deletes the items of rows of the list, with their entries in every list.
    public func delete(ids: some Sequence<Entry.ID>) {
        remove(ids.compactMap(resolve), deleting: true)
    }

    func resolve(_ identifier: PersistentIdentifier) -> RowName? {
        let session: ListSession? = list.session
        var model: AnyObject?
        if let session, let form = list.form.owned {
            model = form.model(for: identifier, in: session)
        } else if let session, let known: Element = session.context.registeredModel(for: identifier) {
            model = known
        } else {
            model = elements.first { $0.persistentModelID == identifier }
        }
        return model.map { $0 is Element ? .item($0) : .holder($0, form: list.form.owned) }
    }

    func resolve(_ id: Entry.ID) -> RowName? {
        guard let session = list.session, let home = id.home, home !== session.token else {
            // A rollback takes a new row out of its context.
            guard id.home == nil || (id.holder as? any PersistentModel)?.modelContext != nil else {
                return nil
            }
            return id.form == nil ? .item(id.holder) : .holder(id.holder, form: id.form)
        }
        guard let form = id.form else { return resolve(id.identifier) }
        return form.model(for: id.identifier, in: session).map { .holder($0, form: form) }
    }
}
