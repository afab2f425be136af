/// The items of an order as a typed array, so that reading it again takes O(1).
final class ElementCache<Element: AnyObject>: ShownArrays.Snapshot {
    var elements: [Element]
    /// The same items, which an edit in place is compared with while it has the array itself.
    var identities: [ObjectIdentifier] = []

    init(_ elements: [Element]) {
        self.elements = elements
    }

    override var items: [ObjectIdentifier] { elements.identities }

    override var count: Int { elements.count }

    static func of(_ order: ListOrder) -> ElementCache {
        if let known = order.elements { return unsafeDowncast(known, to: ElementCache.self) }
        let cache = ElementCache(
            order.rows.mapAll { unsafeDowncast($0.item, to: Element.self) })
        order.elements = cache
        return cache
    }
}
