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
        let session: ListSession? = list.list.session
        shown = list.wholeOrder(session)
        shown.isInUse = true
        cache = ElementCache.of(shown)
        shown.elements = nil
        session?.shown.withdraw(cache, of: list.list)
        if cache.identities.isEmpty { cache.identities = cache.elements.identities }
        swap(&elements, &cache.elements)
    }

    public mutating func finish() {
        shown.isInUse = false
        let common: (prefix: Int, suffix: Int) = elements.commonEnds(with: cache.identities)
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
            session?.shown.note(cache, of: list.list)
        }
    }

    /// Makes a plain insertion or removal with no pass over the rows, if the order that was shown is still right.
    private func spliceIfCurrent(_ old: Range<Int>, with new: [Element], _ session: ListSession?) -> Bool {
        guard let session, session.orders.trusted(list.list) === shown,
            new.allSatisfy({
                !$0.isDeleted && !$0.wasRemoved(from: session.context)
                    && ($0.modelContext ?? session.context) === session.context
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
