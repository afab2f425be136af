import SwiftData

/// A handle on an ordered list. `@OrderedRelationship` generates one as `$items`.
///
/// ```swift
/// ForEach(playlist.songs) { SongRow($0) }
///     .onMove(perform: playlist.$songs.move)
///     .onDelete(perform: playlist.$songs.remove)
/// ```
///
/// Each call acts on the list's present state. Reading never writes, an edit writes only the rows that it is about,
/// and one that changes nothing writes nothing. The exception is rows with equal positions: as few as possible get
/// new keys when something goes between them.
///
/// The first call sorts the list, and its context keeps that order. On Linux an edit of one row then takes
/// O(log n). Apple's store does not report every change, so there each call checks the order in one pass.
///
/// Offsets that are out of range are ignored, and a destination is clamped, since sync can change a
/// list between a view's reading it and the user's editing it.
public struct OrderedList<Element: PersistentModel> {
    let list: ListReference
    var selection = Selection()

    /// The items, in order.
    ///
    /// An item that was passed to the context's `delete` keeps its place until the save, the list's next edit or the main
    /// actor's next turn, so that a loop can delete by offsets. A view is never shown one.
    public var elements: [Element] {
        guard selection.isEverything else { return shownRows().map { Self.element($0.item) } }
        let session: ListSession? = list.session
        return shownCache(of: wholeOrder(session), session).elements
    }

    /// The rows, in order: for a list in which an item can repeat.
    public var entries: [Entry] {
        let rows: [Row] = shownRows()
        return zip(ids(of: rows), rows).map { Entry(id: $0, element: Self.element($1.item)) }
    }

    /// How many rows there are. An indexed list that is not loaded counts them in the store.
    public var count: Int {
        let session: ListSession? = list.session
        if selection.isEverything, let session, let count = pageSource(session)?.count {
            return count + session.heldRows(of: list, among: nil).count
        }
        return selection.shown(in: order(session)).count
    }

    /// Whether there are no rows.
    public var isEmpty: Bool { first == nil }

    /// The first item.
    public var first: Element? { selection.page == nil ? page(limit: 1).onlyElement : elements.first }

    /// The last item.
    public var last: Element? { selection.page == nil ? lastPage(limit: 1).onlyElement : elements.last }

    /// How many entries are hidden because their item is absent: deleted, or not yet synced.
    public var hiddenCount: Int { trueOrder(list.session).unshown.count { $0.kind == .hidden } }

    /// Returns a list whose offsets count only the matching rows. The others keep their places.
    ///
    /// ```swift
    /// .onMove(perform: playlist.$songs.filter(\.isFavorite).move)
    /// ```
    public func filter(_ isIncluded: @escaping (Element) -> Bool) -> OrderedList {
        var list: OrderedList = self
        list.selection.filter = Selection.both(selection.filter) { isIncluded(Self.element($0)) }
        return list
    }

    static func element(_ item: AnyObject) -> Element {
        unsafeDowncast(item, to: Element.self)
    }

    /// The item of a page of one row, which is not noted as shown.
    private var onlyElement: Element? {
        let order: ListOrder = order(list.session)
        return selection.shown(in: order).first.map { Self.element(order.rows[$0].item) }
    }

    /// An order's items, which are noted as handed out.
    private func shownCache(of order: ListOrder, _ session: ListSession?) -> ElementCache<Element> {
        let cache: ElementCache<Element> = .of(order)
        guard !cache.isLatest, let noted = session?.shown.note(cache, of: list), noted !== cache else {
            return cache
        }
        order.elements = noted
        return noted
    }

    func shownRows() -> [Row] {
        let session: ListSession? = list.session
        let order: ListOrder = order(session)
        if selection.page == nil { _ = shownCache(of: order, session) }
        guard !selection.isEverything else { return order.rows.mapAll { copy $0 } }
        if let page = selection.page {
            page.ends.note(page.offsets(in: order).map { order.rows[$0] })
        }
        let rows: [Row] = selection.shown(in: order).map { order.rows[$0] }
        if selection.page != nil { session?.pages.noteEnds(of: rows, in: list) }
        return rows
    }
}

extension OrderedList: Sequence {
    /// Returns an iterator over the items as they are now. Later edits do not change it.
    public func makeIterator() -> IndexingIterator<[Element]> {
        elements.makeIterator()
    }
}

extension OrderedList {
    /// Orders models that have no owner, such as the results of a `@Query`.
    ///
    /// Adding a model only sets its position, and removing one only clears it.
    public init(_ models: some Sequence<Element>, by position: ReferenceWritableKeyPath<Element, String>) {
        self.init(OwnerlessForm(Array(models), _KeyColumn(position)))
    }

    /// Orders models that have no owner. Those with no position yet are ordered by a legacy attribute.
    public init(
        _ models: some Sequence<Element>, by position: ReferenceWritableKeyPath<Element, String>,
        legacy: KeyPath<Element, some LegacyPosition>
    ) {
        self.init(OwnerlessForm(Array(models), _KeyColumn(position).reading(legacy: legacy)))
    }

    /// Orders all of a context's models of a type, by a stored attribute. Its pages load only their own rows.
    ///
    /// Adding a model inserts it. Removing one only clears its position, so use ``delete(_:)``.
    public init(in context: ModelContext, by position: ReferenceWritableKeyPath<Element, String>) {
        self.init(OwnerlessForm(allIn: context, _KeyColumn(position)))
    }

    /// Orders all of a context's models of a type. Those with no position yet are ordered by a legacy attribute.
    ///
    /// Both attributes must be stored ones. Pages and appends load only their own rows.
    public init(
        in context: ModelContext, by position: ReferenceWritableKeyPath<Element, String>,
        legacy: KeyPath<Element, some LegacyPosition>
    ) {
        self.init(OwnerlessForm(allIn: context, _KeyColumn(position).reading(legacy: legacy)))
    }

    private init(_ form: OwnerlessForm<Element>) {
        self.init(list: ListReference(form: form, owner: form))
    }
}
