import SwiftData

/// What a context remembers of the pages that it has read.
final class PageMemory {
    private struct Edge {
        weak var holder: AnyObject?
    }

    private static var capacity: Int { 8 }

    /// How many rows have been appended, with no save, to lists that are not loaded.
    private var unsavedAppends: Int = 0
    private weak var lastAppended: (any PersistentModel)?
    private var watches: [ObjectIdentifier: OrderWatch] = [:]
    /// Observation forgets a model that is released, so the rows of the last few pages are held.
    private var recent: [ListOrder] = []
    private var edges: [Edge] = []

    /// Makes the view that is being drawn depend on this context's list edits and saves, and on what others save to the form.
    func registerRead(of list: ListReference, in session: ListSession) {
        session.signals.depend(on: .anyEdit)
        guard let form = list.form.owned, let services = session.services else { return }
        let watch: OrderWatch? = watches[ObjectIdentifier(form)] ?? OrderWatch(form, services: services)
        watches[ObjectIdentifier(form)] = watch
        watch?.start(list.owner, [])
        _ = watch?.hasChanged
    }

    func hold(_ order: ListOrder) {
        let old: [ListOrder] = recent
        recent = old.suffix(Self.capacity - 1) + [order]
    }

    /// Counts an append to a list that is not loaded, and returns how many earlier ones are still unsaved.
    func noteAppend(of count: Int, endingWith item: (any PersistentModel)?) -> Int {
        let earlier: Int = lastAppended?.hasChanges == true ? unsavedAppends : 0
        (unsavedAppends, lastAppended) = (earlier + count, item)
        return earlier
    }

    /// Remembers the row at which the page after, or before, one that was read will start.
    func noteEdge(_ row: Row) {
        edges.removeAll { $0.holder == nil || $0.holder === row.holder }
        edges = edges.suffix(Self.capacity - 1) + [Edge(holder: row.holder)]
    }

    /// Of the rows of an item that repeats, the one that was last at an end of a page.
    func latestEdge(among rows: [Row]) -> Row? {
        edges.reversed().lazy.compactMap { edge in rows.first { $0.holder === edge.holder } }.first
    }
}
