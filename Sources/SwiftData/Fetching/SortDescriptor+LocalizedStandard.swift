import Foundation

/// A string comparator that Linux's Foundation lacks. Linux only: write it as `.localizedStandard`.
public enum StringSortComparator: Sendable {
    /// As Finder sorts names. A fetch sorts strings this way unless it is given `.lexical`.
    case localizedStandard
}

extension SortDescriptor where Compared: PersistentModel {
    /// Creates a descriptor that a fetch sorts by as Finder does. `sorted(using:)` compares lexically.
    public init(
        _ keyPath: any KeyPath<Compared, String> & Sendable, comparator: StringSortComparator,
        order: SortOrder = .forward
    ) {
        self.init(keyPath, order: order)
    }

    /// Creates a descriptor that a fetch sorts by as Finder does. `sorted(using:)` compares lexically.
    public init(
        _ keyPath: any KeyPath<Compared, String?> & Sendable, comparator: StringSortComparator,
        order: SortOrder = .forward
    ) {
        self.init(keyPath, order: order)
    }
}
