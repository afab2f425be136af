import Foundation

extension String.StandardComparator {
    // Foundation's own comparison traps on the other options that Finder's order has.
    private static let finder = Self(localizedWith: .numeric)

    /// As Finder sorts names. Stands in for Apple's on Linux.
    ///
    /// A fetch sorts so. `sorted(using:)` compares runs of digits as numbers, and all else lexically.
    @_disfavoredOverload
    public static var localizedStandard: Self { finder }

    /// By the rules of the current locale. Stands in for Apple's on Linux.
    ///
    /// A fetch sorts so. `sorted(using:)` compares lexically.
    public static let localized = Self(localizedWith: [])
}
