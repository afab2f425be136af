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
        // A decoded identity does not say which property its row is of.
        for form in id.form.map({ [$0] })
            ?? session.graph.lists.forms(ofItemType: Element.self).filter({ !$0.isJoinable })
        {
            guard let holder = form.model(for: identifier, in: session),
                form.isJoinable || !(holder is Element)
            else { continue }
            return .holder(holder, form: form)
        }
        return id.form == nil ? resolve(identifier) : nil
    }

    private func name(ofHolder holder: AnyObject, in form: (any OwnedForm)?) -> RowName {
        form == nil ? .item(holder) : .holder(holder, form: form)
    }
}
