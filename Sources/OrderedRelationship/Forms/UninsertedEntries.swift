import SwiftData

/// The entries that are made for an owner whose context has been released, and so can never be inserted.
///
/// iOS 17 traps on reading a relationship of such a model, so their items are remembered here.
struct UninsertedEntries<Entry: _OrderedEntry> {
    private struct Link {
        weak var item: Entry._Item?
    }

    private let links = WeakTable<Entry, Link>()

    func makeEntry(for item: Entry._Item) -> Entry {
        let entry = Entry()
        entry.item = item
        _ = links.value(for: entry) { Link(item: item) }
        return entry
    }

    /// `nil` for any other entry.
    func item(of entry: Entry) -> Entry._Item? {
        links.value(for: entry)?.item
    }
}
