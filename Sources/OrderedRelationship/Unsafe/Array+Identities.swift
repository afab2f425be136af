// The bytes of an array of objects are their addresses. Reading those spares a retain of each object, which would make
// `playlist.songs.append(song)` in a loop several times slower.
extension Array where Element: AnyObject {
    var identities: [ObjectIdentifier] {
        withUnsafeBytes { [ObjectIdentifier]($0.assumingMemoryBound(to: ObjectIdentifier.self)) }
    }

    /// Whether another array is a copy of this one that has not been changed.
    func sharesStorage(with other: [Element]) -> Bool {
        withUnsafeBytes { own in other.withUnsafeBytes { $0.baseAddress == own.baseAddress } }
    }

    /// How many objects at the start, and then at the end, are those of an earlier array.
    func commonEnds(with earlier: [ObjectIdentifier]) -> (prefix: Int, suffix: Int) {
        withUnsafeBytes { new in
            earlier.withUnsafeBytes { old in
                let new: UnsafeBufferPointer<UInt> = new.assumingMemoryBound(to: UInt.self)
                let old: UnsafeBufferPointer<UInt> = old.assumingMemoryBound(to: UInt.self)
                let limit: Int = Swift.min(new.count, old.count)
                var prefix: Int = 0
                var suffix: Int = 0
                while prefix < limit && new[prefix] == old[prefix] { prefix += 1 }
                while suffix < limit - prefix && new[new.count - 1 - suffix] == old[old.count - 1 - suffix] {
                    suffix += 1
                }
                return (prefix, suffix)
            }
        }
    }
}
