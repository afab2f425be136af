/// The items of an order as a typed array, so that reading it again takes O(1).
final class ElementCache<Element: AnyObject>: ShownArrays.Snapshot {
    var elements: [Element]
    /// The same items, which an edit in place is compared with while it has the array itself.
    var identities: [ObjectIdentifier] = []

    init(_ elements: [Element]) {
        self.elements = elements
    }

    override var items: [ObjectIdentifier] { Self.identities(of: elements) }

    override var count: Int { elements.count }

    /// Reads an array's references as numbers, so that it need not visit each model to retain it.
    static func identities(of elements: [Element]) -> [ObjectIdentifier] {
        elements.withUnsafeBytes { Array($0.assumingMemoryBound(to: ObjectIdentifier.self)) }
    }

    static func of(_ order: ListOrder) -> ElementCache {
        if let known = order.elements { return unsafeDowncast(known, to: ElementCache.self) }
        let cache: ElementCache = ElementCache(
            order.rows.items(as: Element.self))
        order.elements = cache
        return cache
    }

    /// Whether an array is a copy of this one that has not been changed.
    func sharesStorage(with array: [Element]) -> Bool {
        elements.withUnsafeBytes { own in array.withUnsafeBytes { $0.baseAddress == own.baseAddress } }
    }

    /// How many items at the start, and then at the end, an array shares with `identities`.
    func commonEnds(with edited: [Element]) -> (prefix: Int, suffix: Int) {
        // The bytes of an array of objects are their addresses. Comparing those spares a retain for each.
        edited.withUnsafeBytes { new in
            identities.withUnsafeBytes { old in
                let new: UnsafeBufferPointer<UInt> = new.assumingMemoryBound(to: UInt.self)
                let old: UnsafeBufferPointer<UInt> = old.assumingMemoryBound(to: UInt.self)
                let limit: Int = min(new.count, old.count)
                var (prefix, suffix): (Int, Int) = (0, 0)
                while prefix < limit && new[prefix] == old[prefix] { prefix += 1 }
                while suffix < limit - prefix && new[new.count - 1 - suffix] == old[old.count - 1 - suffix] {
                    suffix += 1
                }
                return (prefix, suffix)
            }
        }
    }
}
