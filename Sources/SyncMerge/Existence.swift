extension Record {
    /// Whether the record itself was deleted, and which cascades it has been saved from.
    package struct Existence: Equatable, Sendable {
        /// When the record itself was last deleted, or brought back.
        package var stamp: Stamp
        package var isDeleted: Bool
        /// When the record was last saved from a cascade. It is apart from ``stamp``, because it must not take back
        /// another device's deletion of the record itself.
        package var spared: Stamp

        /// Only a mark above this counts.
        package var floor: Stamp { max(stamp, spared) }

        package init(stamp: Stamp = .zero, isDeleted: Bool = false, spared: Stamp = .zero) {
            self.stamp = stamp
            self.isDeleted = isDeleted
            self.spared = spared
        }

        func joined(with other: Existence) -> Existence {
            var result: Existence =
                other.stamp > stamp || (other.stamp == stamp && other.isDeleted) ? other : self
            result.spared = max(spared, other.spared)
            return result
        }
    }
}
