import SwiftData

/// A list of lists, as flat rows for one `ForEach`: each heading, and then the rows of its own list.
///
/// ```swift
/// let sections = OrderedSections(project.$headings, leading: project.inbox) { $0.$tasks }
/// let rows = sections.rows(isExpanded: \.isExpanded)
///
/// ForEach(rows) { row in
///     switch row {
///     case .heading(let entry): HeadingRow(entry.element)
///     case .item(let entry): TaskRow(entry.element)
///     }
/// }
/// .onMove { sections.move(fromOffsets: $0, toOffset: $1, in: rows) }
/// ```
///
/// A row belongs to its heading, so it follows that wherever any device drags it. Any of the lists can be filtered.
///
/// The rows before the first heading belong to a heading too, which is not shown. So each row has one link to its section, and
/// if two devices drag it at once, one drag wins. With a second relationship for those rows, both would.
public struct OrderedSections<Heading: PersistentModel, Item: PersistentModel> {
    /// A heading, or a row under one.
    public enum Row: Identifiable {
        /// The identity of a row. It lasts as an ``OrderedList/Entry/ID`` does.
        public enum ID: Hashable, Codable, Sendable {
            /// That of a heading.
            case heading(OrderedList<Heading>.Entry.ID)
            /// That of any other row.
            case item(OrderedList<Item>.Entry.ID)
        }

        /// A heading.
        case heading(OrderedList<Heading>.Entry)
        /// A row of the nearest heading above it, or a leading row.
        case item(OrderedList<Item>.Entry)

        /// The row's identity.
        public var id: ID {
            switch self {
            case .heading(let entry): .heading(entry.id)
            case .item(let entry): .item(entry.id)
            }
        }
    }

    /// The headings that show.
    public let headings: OrderedList<Heading>
    private let leading: Heading?
    private let items: (Heading) -> OrderedList<Item>

    /// Creates sections. It reads nothing yet.
    ///
    /// - Parameters:
    ///   - headings: The headings.
    ///   - leading: A heading that is not shown, and whose rows come first. It need not be one of `headings`.
    ///   - items: Gives a heading's rows.
    public init(
        _ headings: OrderedList<Heading>, leading: Heading? = nil,
        items: @escaping (Heading) -> OrderedList<Item>
    ) {
        self.headings = leading == nil ? headings : headings.filter { $0 !== leading }
        self.leading = leading
        self.items = items
    }

    /// Returns the rows from top to bottom. A heading shows even if it has no rows.
    ///
    /// - Parameter isExpanded: Whether a heading's rows are included. Those of a closed section are not loaded.
    public func rows(isExpanded: (Heading) -> Bool = { _ in true }) -> [Row] {
        // Reading the headings can fetch them, which on Apple's store is what brings their lists up to date.
        let shown: [OrderedList<Heading>.Entry] = headings.entries
        var rows: [Row] = leading.map(items)?.entries.map(Row.item) ?? []
        for heading in shown {
            rows.append(.heading(heading))
            if isExpanded(heading.element) { rows += items(heading.element).entries.map(Row.item) }
        }
        return rows
    }

    /// Moves rows into a section, before one of its rows or else to its end, as a reorder container asks.
    ///
    /// - Parameters:
    ///   - ids: The rows. Those of a `Set` arrive in the order that they show in.
    ///   - heading: The section's heading, or `nil` for the leading rows. If there is no such section, nothing moves.
    ///   - anchor: The row that they go before.
    public func move(
        ids: some Sequence<OrderedList<Item>.Entry.ID>, under heading: OrderedList<Heading>.Entry.ID?,
        before anchor: OrderedList<Item>.Entry.ID?
    ) {
        var ordered: [OrderedList<Item>.Entry.ID] = Array(ids)
        if let selection = ids as? Set<OrderedList<Item>.Entry.ID>, selection.count > 1 {
            let shown: [OrderedList<Item>.Entry.ID] = rows().compactMap(\.item?.id).filter(selection.contains)
            ordered = shown + selection.subtracting(shown)
        }
        list(under: heading)?.move(ids: ordered, before: anchor)
    }

    /// The rows of a heading that is still among the headings, or the leading ones.
    func list(under heading: OrderedList<Heading>.Entry.ID?) -> OrderedList<Item>? {
        guard let heading else { return leading.map(items) }
        return headings.firstIndex(of: heading).map { items(headings[$0]) }
    }
}
