import Foundation

/// How far apart a legacy type's values are put at an end of a list.
public struct _LegacySpacing {
    let step: Int64
    /// Whether the type has a value for every whole part, so that keys can lie where they would without it.
    let spansAllOrders: Bool
}

/// A legacy type that `writesLegacy` can write.
public protocol _WritableLegacyPosition: LegacyPosition {
    /// The value that is nearest to having this whole part.
    init(_legacyOrder order: Int64)
    static var _spacing: _LegacySpacing { get }
}

extension _WritableLegacyPosition where Self: FixedWidthInteger {
    public init(_legacyOrder order: Int64) { self.init(clamping: order) }

    public static var _spacing: _LegacySpacing {
        _LegacySpacing(step: 1, spansAllOrders: isSigned && bitWidth == 64)
    }
}

extension Int: _WritableLegacyPosition {}
extension Int8: _WritableLegacyPosition {}
extension Int16: _WritableLegacyPosition {}
extension Int32: _WritableLegacyPosition {}
extension Int64: _WritableLegacyPosition {}
extension UInt: _WritableLegacyPosition {}
extension UInt8: _WritableLegacyPosition {}
extension UInt16: _WritableLegacyPosition {}
extension UInt32: _WritableLegacyPosition {}
extension UInt64: _WritableLegacyPosition {}

extension Double: _WritableLegacyPosition {
    public init(_legacyOrder order: Int64) {
        let magnitude = Double(
            bitPattern: min(order.magnitude, Double.greatestFiniteMagnitude.bitPattern))
        self = order < 0 ? -magnitude : magnitude
    }

    public static var _spacing: _LegacySpacing { _LegacySpacing(step: 1 << 24, spansAllOrders: true) }
}

extension Optional: _WritableLegacyPosition where Wrapped: _WritableLegacyPosition {
    public init(_legacyOrder order: Int64) { self = Wrapped(_legacyOrder: order) }

    public static var _spacing: _LegacySpacing { Wrapped._spacing }
}

extension _KeyColumn {
    @_disfavoredOverload
    @available(
        *, unavailable, message: "'writesLegacy' needs the legacy attribute to be an integer or a Double"
    )
    public func writing<Value>(legacy: KeyPath<Model, Value>) -> _KeyColumn { fatalError() }
}
