import Foundation
import RowStore

/// The description of a model class, made once and shared by every container.
///
/// Inverses depend only on the classes at the two ends, so they work before a model is inserted.
public final class _ModelClass: @unchecked Sendable {
    private static let registry: Locked<[ObjectIdentifier: _ModelClass]> = Locked([:])

    package let name: String
    /// The attributes that have a column.
    package let attributes: [AttributeProperty]
    package let relationships: [RelationshipProperty]
    package let toOnes: [RelationshipProperty]
    /// A small number that no other class has, to index arrays by.
    let ordinal: Int
    let properties: [ModelProperty]
    /// For each property, how many relationships come before it.
    let linkIndices: UnsafeBufferPointer<Int>
    /// Where each to-one is, in a row and among a model's links.
    let toOnePlaces: UnsafeBufferPointer<(column: Int, link: Int)>
    let attributeCount: Int
    /// The property of each column but the identifier.
    let columnProperties: [ModelProperty]
    let observedMask: PropertyMask
    package let table: Table
    @exclusivity(unchecked) private(set) var uniques: [[ModelProperty]] = []
    private(set) var indexes: [[ModelProperty]] = []
    /// What is wrong with the declaration. A container refuses a class that has any.
    var problems: [String]

    let type: any _DeclaredModel.Type
    let objectAccess: _ObjectAccess
    /// Makes a model that has only its default values, to stand for a row that is gone.
    let makeBlank: () -> AnyObject
    /// Makes a model that has what the reader could fill in of a row.
    let make: (inout _RowReader) -> AnyObject
    /// Gives a model what the reader can fill in of a row.
    let read: (AnyObject, inout _RowReader) -> Void
    /// The `columns` of a ``_RowReader``.
    let readerColumns: UnsafeBufferPointer<Int>

    /// Returns the description of a class, after making those of all the classes that it reaches.
    public static func of(_ type: any _DeclaredModel.Type) -> _ModelClass {
        registry.withLock { registry in
            var new: [_ModelClass] = []
            func description(of type: any _DeclaredModel.Type) -> _ModelClass {
                if let known = registry[ObjectIdentifier(type)] { return known }
                let made: _ModelClass = _ModelClass(type, ordinal: registry.count)
                registry[ObjectIdentifier(type)] = made
                new.append(made)
                for relationship in made.relationships {
                    relationship.destination = description(of: relationship.destinationType)
                }
                return made
            }
            let root: _ModelClass = description(of: type)
            InverseInference.link(new.flatMap(\.relationships))
            return root
        }
    }

    private init<Model: _DeclaredModel>(_ type: Model.Type, ordinal: Int) {
        let declaration: _ModelDeclaration = _ModelDeclaration(name: String(describing: type))
        type._$declare(in: declaration)
        self.name = declaration.name
        self.ordinal = ordinal
        self.type = type
        self.problems = declaration.problems
        self.properties = declaration.properties
        self.attributes = properties.compactMap { $0 as? AttributeProperty }.filter(\.isStored)
        self.relationships = properties.compactMap { $0 as? RelationshipProperty }
        self.toOnes = relationships.filter { !$0.isToMany }
        self.attributeCount = attributes.count
        self.linkIndices = Self.permanent(
            properties.map { [relationships] property in
                relationships.count { $0.index < property.index }
            })
        self.table = Table(
            name: name,
            attributes: attributes.map { Table.Column($0.name, $0.isExternal ? .externalValue : .value) },
            links: toOnes.map(\.name))
        self.columnProperties = attributes + toOnes
        for (column, property) in zip(table.columns, columnProperties) { property.column = column }
        self.toOnePlaces = Self.permanent(toOnes.map { [linkIndices] in ($0.column, linkIndices[$0.index]) })
        self.observedMask = properties.reduce(PropertyMask.deletion) {
            $0.union($1.mask)
        }
        self.objectAccess = Model._objectAccess
        self.makeBlank = { Model(_$blank: _Blank()) }
        self.make = { reader in
            let model: Model = Model(_$blank: _Blank())
            model._$read(from: &reader)
            return model
        }
        self.read = { unsafeDowncast($0, to: Model.self)._$read(from: &$1) }
        var columns: [Int] = Array(repeating: 0, count: properties.count)
        for attribute in attributes where attribute.kind != .transformed {
            columns[attribute.index] = attribute.column
        }
        self.readerColumns = Self.permanent(columns)
        for relationship in relationships {
            relationship.owner = self
            relationship.linkIndex = linkIndices[relationship.index]
        }
        let uniqueKeyPaths: [[AnyKeyPath]] =
            attributes.filter(\.options.isUnique).map { [$0.keyPath] }
            + relationships.filter(\.options.isUnique).map { [$0.keyPath] }
        uniques = self.columns(uniqueKeyPaths + declaration.uniques, purpose: "unique")
        indexes = self.columns(declaration.indexes, purpose: "indexed")
    }

    var hasToManys: Bool { relationships.count > toOnes.count }

    func property(at keyPath: AnyKeyPath) -> ModelProperty? {
        properties.first { $0.keyPath == keyPath }
    }

    /// Whether a key path is `persistentModelID`, or the `id` that stands for it.
    func isIdentifier(_ keyPath: AnyKeyPath) -> Bool {
        objectAccess.identifierKeyPaths.contains(keyPath)
    }

    package func property(inColumn column: Int) -> ModelProperty {
        columnProperties[column - table.columns.lowerBound]
    }

    /// A copy that, like the class, is never released, so that reading it for each row costs no retain.
    private static func permanent<Element>(_ elements: [Element]) -> UnsafeBufferPointer<Element> {
        let copy: UnsafeMutableBufferPointer<Element> = .allocate(capacity: elements.count)
        _ = copy.initialize(fromContentsOf: elements)
        return UnsafeBufferPointer(copy)
    }

    private func columns(_ lists: [[AnyKeyPath]], purpose: String) -> [[ModelProperty]] {
        lists.filter { !$0.isEmpty }.compactMap { keyPaths in
            let found: [ModelProperty] = keyPaths.compactMap(property)
            guard found.count == keyPaths.count else {
                problems.append(
                    "\(name) has a property that is \(purpose) but not persisted. Take it off the list.")
                return nil
            }
            for property in found {
                let attribute: AttributeProperty? = property as? AttributeProperty
                let isOpaque: Bool = purpose == "unique" && attribute?.isComparable == false
                if !property.isStored || isOpaque || (property as? RelationshipProperty)?.isToMany == true {
                    problems.append(
                        "\(property.path) cannot be \(purpose). Use a number, a string, a UUID or a to-one relationship."
                    )
                }
            }
            return found
        }
    }
}
