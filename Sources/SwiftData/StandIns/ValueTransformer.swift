import Foundation
import StoreContract

/// The name of a registered transformer. Stands in for Apple's on Linux.
public struct NSValueTransformerName: RawRepresentable, Hashable, Sendable {
    /// The name.
    public let rawValue: String

    /// Creates a name.
    public init(rawValue: String) {
        self.rawValue = rawValue
    }

    /// Creates a name.
    public init(_ rawValue: String) {
        self.rawValue = rawValue
    }
}

/// Turns the value of a `.transformable` attribute into `Data`, and back. Stands in for Apple's on Linux.
///
/// Register an instance of a subclass with ``setValueTransformer(_:forName:)`` before the first save or fetch.
open class ValueTransformer: NSObject {
    private static let registry = Locked<[NSValueTransformerName: ValueTransformer]>([:])

    /// Registers a transformer, or removes one.
    open class func setValueTransformer(
        _ transformer: ValueTransformer?, forName name: NSValueTransformerName
    ) {
        registry.withLock { $0[name] = transformer }
    }

    /// The class of the transformed values.
    open class func transformedValueClass() -> AnyClass { NSData.self }

    /// Whether the transformer works in both directions.
    open class func allowsReverseTransformation() -> Bool { true }

    /// Returns the `Data` for a value. Unless it is overridden, it returns the value.
    open func transformedValue(_ value: Any?) -> Any? { value }

    /// Returns the value for some `Data`. Unless it is overridden, it calls ``transformedValue(_:)``.
    open func reverseTransformedValue(_ value: Any?) -> Any? { transformedValue(value) }

    static func registered(name: String, type: ValueTransformer.Type?) -> ValueTransformer? {
        registry.withLock { registry in
            registry[NSValueTransformerName(name)] ?? registry.values.first { Swift.type(of: $0) == type }
        }
    }
}
