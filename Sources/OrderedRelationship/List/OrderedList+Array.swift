import OrderingCore
import SwiftData

/// An edit in place of the generated array, such as `songs.append(song)`, from its start to its end.
public struct _ArrayEdit<Element: PersistentModel> {
    /// The array that the caller changes. Nothing else holds it, so that takes no copy.
    public var elements: [Element] = []
    private let list: OrderedList<Element>
    /// The rows that the caller was shown.
    private let shown: ListOrder
    private let cache: ElementCache<Element>

    public init(_ list: OrderedList<Element>) {
        self.list = list
        shown = list.wholeOrder(list.list.session)
        shown.isInUse = true
        cache = ElementCache.of(shown)
        shown.elements = nil
        if cache.identities.isEmpty { cache.identities = ElementCache.identities(of: cache.elements) }
        swap(&elements, &cache.elements)
    }

    public mutating func finish() {
        shown.isInUse = false
        let common: (prefix: Int, suffix: Int) = cache.commonEnds(with: elements)
        let old: Range<Int> = common.prefix..<cache.identities.count - common.suffix
        let new: [Element] = Array(elements[common.prefix..<elements.count - common.suffix])
        guard list.prepareOwner(for: new) else { return }
        list.change { session in
            guard (old.isEmpty || new.isEmpty) && spliceIfCurrent(old, with: new, session) else {
                return list.assign(elements, shown: shown.rows.mapAll { copy $0 }, session)
            }
            cache.identities.replaceSubrange(old, with: new.lazy.map(ObjectIdentifier.init))
            cache.elements = elements
            if shown.isKept && shown.rows.count == elements.count { shown.elements = cache }
        }
    }

    /// Makes a plain insertion or removal with no pass over the rows, if the order that was shown is still right.
    private func spliceIfCurrent(_ old: Range<Int>, with new: [Element], _ session: ListSession?) -> Bool {
        guard let session, session.orders.trusted(list.list) === shown,
            new.allSatisfy({
                !$0.isDeleted && !$0.wasRemoved && ($0.modelContext ?? session.context) === session.context
            })
        else { return false }
        let items: [AnyObject] = list.admit(new, session).compactMap { $0 }
        let hasRepeats: Bool = new.count > 1 && Set(items.map(ObjectIdentifier.init)).count < new.count
        guard items.count == new.count, session.orders.trusted(list.list) === shown,
            list.list.form.repetition == .any
                || (!hasRepeats && shown.offsets(of: items).values.allSatisfy(\.isEmpty))
        else { return false }
        list.withEditor(session) { editor in
            if new.isEmpty {
                editor.writer.remove(Array(old))
            } else {
                editor.insert(items, at: old.lowerBound)
            }
        }
        return true
    }
}

extension OrderedList {
    public func _assign(_ elements: [Element]) {
        if prepareOwner(for: elements) { change { assign(elements, shown: nil, $0) } }
    }

    /// Makes the list hold some items.
    ///
    /// - Parameters:
    ///   - elements: The new array.
    ///   - shown: For an edit in place, the rows that the array started as. No other row is removed.
    ///   - session: The list's session.
    fileprivate func assign(_ elements: [Element], shown: [Row]?, _ session: ListSession?) {
        let order: ListOrder? = shown == nil ? wholeOrder(session) : nil
        let before: [Row] = shown ?? order?.rows.mapAll { copy $0 } ?? []
        let matches: [Int?] = Occurrences.match(
            ElementCache.identities(of: elements), in: before.map(\.itemID))
        // With nothing to admit, nothing can change the order that the items were matched with.
        if let order, !matches.contains(nil) {
            return ListEditor.lend(order, shown: selection.shown(in: order), session: session) {
                $0.keep(matches.compactMap { $0 }, of: before)
            }
        }
        var items: [AnyObject] = elements.map { $0 }
        let new: [Element] = elements.indices.filter { matches[$0] == nil }.map { elements[$0] }
        // Dropping only the item would still remove the row that it was written over.
        guard
            !new.contains(where: {
                $0.modelContext === session?.context && list.form.makesCycle($0, in: list.owner)
            })
        else { return }
        var admitted: ArraySlice<AnyObject?> = admit(new, session)[...]
        items = zip(items, matches).compactMap { $1 == nil ? admitted.removeFirst() : $0 }
        if list.form.repetition != .any {
            items = ArrayChange.swappingOverwritten(items, was: before.map(\.item))
        }
        guard let shown else { return withEditor(session) { $0.assign(items) } }
        handOverwrittenRowToSource(of: items, shown: shown, session)
        withEditor(session) {
            $0.assign(ArrayChange.rebasing(items, from: shown, onto: $0.rows.mapAll { copy $0 }))
        }
    }

    /// After `a.songs[0] = b.songs[3]`, the row that was overwritten takes the place that the other leaves in `b`.
    private func handOverwrittenRowToSource(of items: [AnyObject], shown: [Row], _ session: ListSession?) {
        guard let form = list.form.owned, form.repetition == .once, items.count == shown.count else { return }
        let changed: [Int] = items.indices.filter { items[$0] !== shown[$0].item }
        guard changed.count == 1, list.has(shown[changed[0]].holder),
            let holder = form.holders(ofItem: items[changed[0]], atMost: 1)?.first,
            let owner = form.owner(of: holder), owner !== list.owner, !form.isDeleted(owner: owner)
        else { return }
        OrderedList(list: ListReference(form: form, owner: owner))
            .insert(Self.element(shown[changed[0]].item), before: Self.element(items[changed[0]]))
    }
}
