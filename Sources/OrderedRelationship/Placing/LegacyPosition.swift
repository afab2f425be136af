import Foundation

/// A type of attribute that ordered a list before it had position keys: an integer, `Double` or `Date`.
///
/// How a value maps to a position never changes, because keys are placed between those positions.
public protocol LegacyPosition {
    /// The whole part of the value's position, or `nil` if it has none.
    var legacyOrder: Int64? { get }
}

extension LegacyPosition where Self: BinaryInteger {
    /// The integer, clamped to 64 bits.
    public var legacyOrder: Int64? { Int64(clamping: self) }
}

extension Int: LegacyPosition {}
extension Int8: LegacyPosition {}
extension Int16: LegacyPosition {}
extension Int32: LegacyPosition {}
extension Int64: LegacyPosition {}
extension UInt: LegacyPosition {}
extension UInt8: LegacyPosition {}
extension UInt16: LegacyPosition {}
extension UInt32: LegacyPosition {}
extension UInt64: LegacyPosition {}

extension Double: LegacyPosition {
    /// The bit pattern of the magnitude, with the number's sign. NaN has none.
    public var legacyOrder: Int64? {
        isNaN ? nil : Int64(magnitude.bitPattern) * (sign == .minus ? -1 : 1)
    }
}

extension Date: LegacyPosition {
    /// That of the date's `timeIntervalSinceReferenceDate`.
    public var legacyOrder: Int64? { timeIntervalSinceReferenceDate.legacyOrder }
}

extension Optional: LegacyPosition where Wrapped: LegacyPosition {
    /// That of the wrapped value.
    public var legacyOrder: Int64? { self?.legacyOrder }
}
