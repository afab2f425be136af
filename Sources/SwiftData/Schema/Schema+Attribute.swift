import Foundation

extension Schema {
    /// The description of an attribute.
    public final class Attribute: SchemaProperty, Codable, @unchecked Sendable {
        /// A way to store an attribute.
        public struct Option: Codable, Hashable, Sendable {
            private enum CodingKeys: CodingKey {
                case name, transformerName
            }

            fileprivate let name: String
            fileprivate var transformerName: String? = nil
            fileprivate var transformerType: ValueTransformer.Type? = nil

            /// No two models have the same value. An insert that clashes updates the existing row, at the save.
            public static var unique: Option { Option(name: "unique") }
            /// Keeps a `Data` value in a file beside the store, and reads it on first use.
            public static var externalStorage: Option { Option(name: "externalStorage") }
            /// The value is observed, but never stored.
            public static var ephemeral: Option { Option(name: "ephemeral") }
            /// Accepted. It means something only on Apple systems: sync on Linux encrypts no field.
            public static var allowsCloudEncryption: Option { Option(name: "allowsCloudEncryption") }
            /// Keeps the value in the history's ``HistoryTombstone`` when the model is deleted.
            public static var preserveValueOnDeletion: Option { Option(name: "preserveValueOnDeletion") }
            /// Accepted. It means something only on Apple systems.
            public static var spotlight: Option { Option(name: "spotlight") }
            /// Stores a value in its `Codable` form. Here every such value that has no column form of its own is.
            public static var codable: Option { Option(name: "codable") }

            /// Stores the `Data` that a transformer of this class makes of the value.
            public static func transformable(by transformerType: ValueTransformer.Type) -> Option {
                Option(
                    name: "transformable", transformerName: "\(transformerType)",
                    transformerType: transformerType)
            }

            /// Stores the `Data` that the transformer registered under this name makes of the value.
            public static func transformable(by transformerName: String) -> Option {
                Option(name: "transformable", transformerName: transformerName)
            }

            /// Returns whether two options are the same.
            public static func == (lhs: Option, rhs: Option) -> Bool {
                lhs.name == rhs.name && lhs.transformerName == rhs.transformerName
            }

            /// Hashes the option.
            public func hash(into hasher: inout Hasher) {
                hasher.combine(name)
            }
        }

        private enum CodingKeys: CodingKey {
            case name, originalName, options, type, hashModifier
        }

        /// The attribute's name.
        public private(set) var name: String = ""
        /// The name in the previous version of the schema, or the empty string.
        public let originalName: String
        /// The options that it was declared with.
        public let options: [Option]
        /// The default value, or `nil` if there is none or it is `nil`.
        public private(set) var defaultValue: Any?
        /// Text that tells this version of the attribute from one that looks the same.
        public let hashModifier: String?
        private var type = PropertyType(Any.self)

        /// The attribute's Swift type. In a decoded schema it is `Any`, unless it is a plain one such as `Int?`.
        public var valueType: any Any.Type { type.type }
        /// Whether the attribute's type is optional.
        public var isOptional: Bool { type.isOptional }
        /// Always true.
        public var isAttribute: Bool { true }
        /// Whether it was declared with `.ephemeral`.
        public var isTransient: Bool { options.contains(.ephemeral) }
        /// Whether it was declared with `.unique`.
        public var isUnique: Bool { options.contains(.unique) }
        /// Whether it was declared with `.transformable`.
        public var isTransformable: Bool { options.contains { $0.transformerName != nil } }
        /// Whether it was declared with `.codable`.
        public var isCodable: Bool { options.contains(.codable) }

        /// Creates the settings that `@Attribute` stands for.
        public convenience init(
            _ options: Option..., originalName: String? = nil, hashModifier: String? = nil
        ) {
            self.init(options, originalName ?? "", hashModifier)
        }

        convenience init(_ property: AttributeProperty) {
            self.init(property.options.options, property.options.originalName, property.options.hashModifier)
            name = property.declaredName
            type = PropertyType(property.valueType)
            defaultValue = property.defaultValue().flatMap {
                ($0 as? any AnyOptional).map(\.wrappedValue) ?? $0
            }
        }

        private init(_ options: [Option], _ originalName: String, _ hashModifier: String?) {
            self.options = options
            self.originalName = originalName
            self.hashModifier = hashModifier
        }

        /// Returns whether two attributes have the same name and type.
        public static func == (lhs: Attribute, rhs: Attribute) -> Bool {
            lhs.name == rhs.name && lhs.type == rhs.type
        }

        /// Finds the transformer anew each time, since it can be registered after the schema is made.
        func transformer() throws -> ValueTransformer {
            let option: Option? = options.first { $0.transformerName != nil }
            let name: String = option?.transformerName ?? ""
            guard let found = ValueTransformer.registered(name: name, type: option?.transformerType) else {
                throw CodecError(
                    "the transformer '\(name)' is not registered; call setValueTransformer(_:forName:)")
            }
            return found
        }
    }
}
