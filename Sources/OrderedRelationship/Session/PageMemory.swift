import SwiftData

/// What a context remembers of the pages that it has read.
final class PageMemory {
    /// The rows at the ends of a page that was read, as they were then.
    private struct Ends {
        let list: ListReference
        let first: Row
        let last: Row
    }

    private static var capacity: Int { 8 }

    /// How many rows have been appended, with no save, to lists that are not loaded.
    private var unsavedAppends: Int = 0
    private weak var lastAppended: (any PersistentModel)?
    private var watches: [ObjectIdentifier: OrderWatch] = [:]
    /// Observation forgets a model that is released, so the rows of the last few pages are held.
    private var recent: [ListOrder] = []
    private var ends: [Ends] = []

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
        unsavedAppends = earlier + count
        lastAppended = item
        return earlier
    }

    /// Remembers the rows at which the pages before and after one that was read will start.
    func noteEnds(of rows: [Row], in list: ListReference) {
        guard let first = rows.first, let last = rows.last else { return }
        ends.removeAll { $0.first.holder === first.holder && $0.last.holder === last.holder }
        ends = ends.suffix(Self.capacity - 1) + [Ends(list: list, first: first, last: last)]
    }

    /// The rows that lately ended a list's pages, or else began them. The latest comes first.
    func edges(of list: ListReference, areLast: Bool) -> [Row] {
        ends.reversed().filter { $0.list.key == list.key }.map { areLast ? $0.last : $0.first }
    }
}
