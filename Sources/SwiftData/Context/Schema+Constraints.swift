extension Schema {
    /// The description of what `#Index` declares.
    public enum Index<T: PersistentModel>: SchemaProperty, Codable, CustomDebugStringConvertible {
        /// A kind of index.
        public enum Types<P: PersistentModel> {
            /// An ordinary index.
            case binary([PartialKeyPath<P>])
            /// An R-tree on Apple systems. It is an ordinary index here.
            case rtree([PartialKeyPath<P>])

            var keyPaths: [PartialKeyPath<P>] {
                switch self {
                case .binary(let keyPaths), .rtree(let keyPaths): keyPaths
                }
            }

            fileprivate var isTree: Bool {
                if case .rtree = self { true } else { false }
            }
        }

        private struct Coded: Codable {
            let properties: [String]
            let isTree: Bool
        }

        // Apple's is a class. This one has always been an enum, and so needs a case to hold its value.
        case _indices([Types<T>])

        /// Describes some indices.
        public init(_ indices: Types<T>...) {
            self = ._indices(indices)
        }

        /// Describes an ordinary index of each list of properties.
        public init(_ binaryIndices: [PartialKeyPath<T>]...) {
            self = ._indices(binaryIndices.map(Types.binary))
        }

        /// Decodes indices whose properties the model still has.
        public init(from decoder: any Decoder) throws {
            self = ._indices(
                try [Coded](from: decoder).map {
                    let keyPaths: [PartialKeyPath<T>] = try T.keyPaths(named: $0.properties, decoder)
                    return $0.isTree ? .rtree(keyPaths) : .binary(keyPaths)
                })
        }

        /// The indices.
        public var indices: [Types<T>] {
            switch self {
            case ._indices(let indices): indices
            }
        }

        /// Always `SwiftData.Schema.Index`.
        public var name: String { "SwiftData.Schema.Index" }
        /// Always false.
        public var isUnique: Bool { false }
        /// The key paths of each index.
        public var debugDescription: String { "Index \(indices.map(\.keyPaths))" }

        /// Encodes each index's kind, and the names of its properties.
        public func encode(to encoder: any Encoder) throws {
            try indices.map { Coded(properties: try T.names(of: $0.keyPaths, encoder), isTree: $0.isTree) }
                .encode(to: encoder)
        }

        /// Returns whether two descriptions have the same indices, in the same order.
        public static func == (lhs: Index, rhs: Index) -> Bool {
            lhs.indices.elementsEqual(rhs.indices) { $0.keyPaths == $1.keyPaths && $0.isTree == $1.isTree }
        }
    }

    /// The description of what `#Unique` declares.
    public final class Unique<T: PersistentModel>: SchemaProperty, Codable, CustomDebugStringConvertible {
        /// Each list of properties that is unique.
        public let constraints: [[PartialKeyPath<T>]]

        /// Describes some constraints.
        public init(_ constraints: [PartialKeyPath<T>]...) {
            self.constraints = constraints
        }

        /// Decodes constraints whose properties the model still has.
        public init(from decoder: any Decoder) throws {
            constraints = try [[String]](from: decoder).map { try T.keyPaths(named: $0, decoder) }
        }

        /// Always `SwiftData.Schema.Unique`.
        public var name: String { "SwiftData.Schema.Unique" }
        /// Always true.
        public var isUnique: Bool { true }
        /// The key paths of each constraint.
        public var debugDescription: String { "Unique \(constraints)" }

        /// Encodes the names of each constraint's properties.
        public func encode(to encoder: any Encoder) throws {
            try constraints.map { try T.names(of: $0, encoder) }.encode(to: encoder)
        }

        /// Returns whether two descriptions have the same constraints, in the same order.
        public static func == (lhs: Unique, rhs: Unique) -> Bool {
            lhs.constraints == rhs.constraints
        }
    }
}

extension Schema.Index {
    /// Always the empty string.
    public var originalName: String { "" }
    /// The model's type.
    public var valueType: any Any.Type { T.self }
    /// Always false.
    public var isAttribute: Bool { false }
    /// Always false.
    public var isRelationship: Bool { false }
    /// Always false.
    public var isTransient: Bool { false }
}

extension Schema.Unique {
    /// Always the empty string.
    public var originalName: String { "" }
    /// The model's type.
    public var valueType: any Any.Type { T.self }
    /// Always false.
    public var isAttribute: Bool { false }
    /// Always false.
    public var isRelationship: Bool { false }
    /// Always false.
    public var isTransient: Bool { false }
}

extension PersistentModel {
    fileprivate static func names(of keyPaths: [PartialKeyPath<Self>], _ encoder: any Encoder) throws
        -> [String]
    {
        try keyPaths.map { keyPath in
            if let property = _$class.property(at: keyPath) { return property.declaredName }
            throw EncodingError.invalidValue(
                keyPath,
                .init(codingPath: encoder.codingPath, debugDescription: "\(keyPath) is not persisted."))
        }
    }

    fileprivate static func keyPaths(named names: [String], _ decoder: any Decoder) throws -> [PartialKeyPath<
        Self
    >] {
        try names.map { name in
            let property: ConcreteClass.Member? = _$class.concreteClass(of: Self.self).members.first {
                $0.property.declaredName == name
            }
            if let keyPath = property?.keyPath as? PartialKeyPath<Self> { return keyPath }
            throw DecodingError.dataCorrupted(
                .init(
                    codingPath: decoder.codingPath,
                    debugDescription: "\(Self.self) has no property '\(name)'."))
        }
    }
}
