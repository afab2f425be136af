extension Position {
    /// A position 1/4096 of the way from this one to another, on either side.
    ///
    /// A run starts near the middle of its gap. If an end of a list were bounded by the limit itself, each run there
    /// would halve what is left, and keys would grow by a letter every three runs. With this bound it takes thousands.
    package func slightly(toward limit: Position) -> Position {
        let gap = Gap(between: Swift.min(self, limit), and: Swift.max(self, limit))
        return gap[self < limit ? gap.width >> 12 : gap.width - gap.width >> 12]
    }
}
