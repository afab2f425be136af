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

    /// Adds an item before a row, or at the end if that is `nil` or no longer in the list.
    public func insert(_ element: Element, beforeEntry anchor: Entry.ID?) {
        insert(contentsOf: CollectionOfOne(element), beforeEntry: anchor)
    }

    /// Adds an item after a row: at the start if that is `nil`, and at the end if it is no longer in the list.
    ///
    /// ```swift
    /// queue.$tracks.insert(track, afterEntry: playing)
    /// ```
    public func insert(_ element: Element, afterEntry anchor: Entry.ID?) {
        insert(contentsOf: CollectionOfOne(element), afterEntry: anchor)
    }

    /// Adds items before a row. See ``insert(_:beforeEntry:)``.
    public func insert(contentsOf elements: some Sequence<Element>, beforeEntry anchor: Entry.ID?) {
        insert(inOrder(elements), at: Destination(anchor.map(resolve), isAfter: false))
    }

    /// Adds items after a row. See ``insert(_:afterEntry:)``.
    public func insert(contentsOf elements: some Sequence<Element>, afterEntry anchor: Entry.ID?) {
        insert(inOrder(elements), at: Destination(anchor.map(resolve), isAfter: true))
    }

    /// Puts rows in an order. It never adds or removes, so a stale or partial order is safe.
    ///
    /// - Complexity: Writes the fewest rows that give the order, and none that `ids` lacks.
    public func reorder(ids: some Sequence<Entry.ID>) {
        edit { editor in
            let shown: [Entry.ID] = self.ids(of: editor.shown.map { editor.rows[$0] })
            var offsets: [Entry.ID: Int] = Dictionary(zip(shown, editor.shown)) { first, _ in first }
            editor.reorder(offsets: ids.compactMap { offsets.removeValue(forKey: $0) })
        }
    }

    /// Puts the rows of models in an order. See ``reorder(_:)``.
    public func reorder(ids: some Sequence<PersistentIdentifier>) {
        reorder(ids.compactMap { resolve($0)?.item }.map(Self.element))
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
        let session: ListSession? = list.session
        guard let identifier = id.row.savedIdentifier else {
            return id.row.unsavedHolder(in: session).map { name(ofHolder: $0, in: id.form) }
        }
        guard let session else {
            return trueOrder(nil).rows.first { list.form.identifier(of: $0.holder) == identifier }
                .map { name(ofHolder: $0.holder, in: list.form.owned) }
        }
        guard let form = id.form ?? decodedForm(of: id, identifier, session) else {
            return resolve(identifier)
        }
        return form.model(for: identifier, in: session).map { name(ofHolder: $0, in: form) }
    }

    /// A schema knows its linked lists, but a direct one is found through its item.
    private func decodedForm(of id: Entry.ID, _ identifier: PersistentIdentifier, _ session: ListSession) -> (
        any OwnedForm
    )? {
        guard let path = id.decodedProperty else { return nil }
        if let known = session.graph.lists.forms(ofItemType: Element.self).first(where: { $0.path == path }) {
            return known
        }
        guard let item = resolve(identifier)?.item else { return nil }
        return session.graph.memberships(of: Self.element(item)).map(\.form).first { $0.path == path }
    }

    /// An item is its own row in every direct list. So once it has left the property that it was read from, its identity
    /// names its row here.
    private func name(ofHolder holder: AnyObject, in form: (any OwnedForm)?) -> RowName {
        guard let form else { return .item(holder) }
        let hasMovedHere: Bool =
            form !== list.form && form.isJoinable && list.form.isJoinable && holder is Element
            && form.owner(of: holder) == nil && list.has(holder)
        return hasMovedHere ? .item(holder) : .holder(holder, form: form)
    }
}
