import Foundation
import SwiftData

extension OrderedList {
    /// Adds an item at the end. An item that cannot repeat moves there, from this list or another.
    ///
    /// - Complexity: Writes the item's row, and its entry in the linked form.
    public func append(_ element: Element) {
        admitting(element) { append($0, $1) }
    }

    /// Adds items at the end.
    public func append(contentsOf elements: some Sequence<Element>) {
        admitting(inOrder(elements)) { append($0, $1) }
    }

    /// Adds an item before the row that is now at an offset.
    ///
    /// The offset does not count the item itself if it is in the list only because it was given its owner.
    public func insert(_ element: Element, at offset: Int) {
        admitting(element) { insert($0, at: offset, $1) }
    }

    /// Adds items before the row that is now at an offset.
    public func insert(contentsOf elements: some Sequence<Element>, at offset: Int) {
        admitting(inOrder(elements)) { insert($0, at: offset, $1) }
    }

    /// Adds an item before another, or at the end if that is `nil` or no longer in the list.
    public func insert(_ element: Element, before anchor: Element?) {
        insert(contentsOf: CollectionOfOne(element), before: anchor)
    }

    /// Adds an item after another: at the start if that is `nil`, and at the end if it is no longer in the list.
    public func insert(_ element: Element, after anchor: Element?) {
        insert(contentsOf: CollectionOfOne(element), after: anchor)
    }

    /// Adds items before another, or at the end if that is `nil` or no longer in the list.
    public func insert(contentsOf elements: some Sequence<Element>, before anchor: Element?) {
        insert(inOrder(elements), at: Destination(anchor.map(name), isAfter: false))
    }

    /// Adds items after another: at the start if that is `nil`, and at the end if it is no longer in the list.
    public func insert(contentsOf elements: some Sequence<Element>, after anchor: Element?) {
        insert(inOrder(elements), at: Destination(anchor.map(name), isAfter: true))
    }

    /// Moves rows before the row that is now at `destination`, as SwiftUI's `onMove` asks.
    ///
    /// - Complexity: Writes the rows that were dragged.
    public func move(fromOffsets source: IndexSet, toOffset destination: Int) {
        edit { editor in
            let block: [Slot] = editor.shown.offsets(at: source).map(Slot.moved)
            editor.place(block, at: editor.shown.gap(before: destination), among: editor.shown)
        }
    }

    /// Moves items before another, or to the end if that is `nil` or no longer in the list.
    ///
    /// An item that is in one other list of this property is taken from it: its first row there, if it repeats. An item that
    /// is in several others stays in them, and is added to this one. The items of a `Set` keep the order that they
    /// have in their lists.
    public func move(_ items: some Sequence<Element>, before anchor: Element?) {
        move(
            items.map(name), isOrdered: !Self.isSet(items), to: Destination(anchor.map(name), isAfter: false))
    }

    /// Moves items after another, or to the start if that is `nil`. See ``move(_:before:)``.
    public func move(_ items: some Sequence<Element>, after anchor: Element?) {
        move(items.map(name), isOrdered: !Self.isSet(items), to: Destination(anchor.map(name), isAfter: true))
    }

    /// Moves all the rows of another list of the same property into this one, each to where its position puts it.
    ///
    /// It writes no positions, so devices that each merge the same two lists write the same.
    /// Merging a list with itself does nothing.
    public func merge(_ other: OrderedList) {
        guard other.list.form === list.form, other.list.owner !== list.owner,
            other.list.context === list.context,
            list.form.owned != nil, !list.form.isDeleted(owner: list.owner)
        else { return }
        change { session in
            let source: ListOrder = other.trueOrder(session)
            let rows: [Row] = source.contents.filter {
                $0.kind != .deleted && !list.form.makesCycle($0.item, in: list.owner)
            }
            OrderWriter(order: trueOrder(session), session: session).take(rows)
        }
    }

    /// Takes every row of an item out of the list.
    ///
    /// In the linked form, the macro's `deleteRule` decides at the next save what becomes of the item.
    /// In the direct form it is only detached.
    public func remove(_ element: Element) {
        remove([name(element)], deleting: false)
    }

    /// Takes rows out of the list, as SwiftUI's `onDelete` asks. See ``remove(_:)``.
    public func remove(atOffsets offsets: IndexSet) {
        edit { $0.writer.remove($0.shown.offsets(at: offsets)) }
    }

    /// Takes out the rows whose items pass a test. If the test throws, none is taken out.
    public func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
        remove(try elements.filter(shouldBeRemoved).map(name), deleting: false)
    }

    /// Takes an item out of the list and deletes it, with its entries in every list.
    public func delete(_ element: Element) {
        remove([name(element)], deleting: true)
    }

    /// Takes rows out of the list and deletes their items, as SwiftUI's `onDelete` asks.
    public func delete(atOffsets offsets: IndexSet) {
        edit { delete($0.shown.offsets(at: offsets), with: $0) }
    }

    /// Puts items in an order. It never adds or removes, so a stale or partial array is safe.
    ///
    /// - Complexity: Writes the fewest rows that give the order, and none that the array lacks.
    public func reorder(_ elements: some Sequence<Element>) {
        let items: [AnyObject] = local(Array(elements), list.session)
        edit { $0.reorder(items) }
    }

    /// Sorts the list with the fewest writes. Items that are neither before nor after each other keep their order.
    public func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
        reorder(try elements.sorted(by: areInIncreasingOrder))
    }

    /// Sorts the list by a comparator, with the fewest writes.
    public func sort(using comparator: some SortComparator<Element>) {
        reorder(elements.sorted(using: comparator))
    }

    /// Sorts the list by comparators, each of which settles the ties of those before it.
    public func sort(using comparators: some Sequence<some SortComparator<Element>>) {
        reorder(elements.sorted(using: comparators))
    }

    /// Gives keyless and tied rows keys of their own, in the order shown.
    ///
    /// It is needed only before sorting a query by the key, or to settle ties. Run it on one device: it is
    /// a write, and can override a drag that another device has not yet synced.
    public func backfill() {
        OrderedList(list: list).edit { $0.backfill() }
    }

    private func append(_ items: [AnyObject], _ session: ListSession?) {
        guard selection.page == nil else { return insert(items, at: .max, session) }
        let end: OrderedList = endForAppending(items, session)
        end.withEditor(session, naming: items) { $0.place($0.slots(adding: items), at: $0.rows.count) }
    }

    private func insert(_ items: [AnyObject], at offset: Int, _ session: ListSession?) {
        withEditor(session, naming: items) { $0.insert(items, at: offset) }
    }

    func insert(_ elements: [Element], at destination: Destination) {
        admitting(elements) { items, session in
            withEditor(session, naming: items, anchor: destination.anchor) { editor in
                editor.place(
                    editor.slots(adding: items),
                    at: destination.gap(in: editor, isPage: selection.page != nil))
            }
        }
    }
}
