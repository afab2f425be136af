import RowStore
import SwiftDataSQLite

/// The description of a model class, together with those of its subclasses that a schema has.
///
/// They share one table, so the description has the properties of them all, and a model ignores those that its own class
/// lacks. Inverses depend only on the classes at the two ends, so they work before a model is inserted.
public final class _ModelClass: @unchecked Sendable {
    package let name: String
    /// The topmost class, and then the subclasses, each after its superclass.
    package let concreteClasses: [ConcreteClass]
    package let root: ConcreteClass
    /// The attributes that have a column, ``classAttribute`` too.
    package let attributes: [AttributeProperty]
    /// The attribute that names a row's class, if there are subclasses.
    package let classAttribute: AttributeProperty?
    package let relationships: [RelationshipProperty]
    package let toOnes: [RelationshipProperty]
    /// A small number to index arrays by. Only other descriptions of the same class have it.
    let ordinal: Int
    /// The properties that the classes declare.
    let properties: [ModelProperty]
    /// By index. Those of the subclasses that are not here are `nil`.
    let indexedProperties: [ModelProperty?]
    /// By property index: a relationship's place among a model's links.
    let linkIndices: UnsafeBufferPointer<Int>
    /// Where each to-one is, in a row and among a model's links.
    let toOnePlaces: UnsafeBufferPointer<(column: Int, link: Int)>
    /// The property of each column but the identifier.
    let columnProperties: [ModelProperty]
    let observedMask: PropertyMask
    package let table: Table
    /// Whether a model can be of a subclass, or can have set its relationships before `super.init`.
    let mayInherit: Bool
    private(set) var uniques: [UniqueKey] = []
    private(set) var indexes: [[ModelProperty]] = []
    /// What is wrong with the declaration. A container refuses a class that has any.
    var problems: [String]

    let objectAccess: _ObjectAccess
    /// Gives a model what the reader can fill in of a row.
    let read: (AnyObject, inout _RowReader) -> Void
    /// The `columns` of a ``_RowReader``.
    let readerColumns: UnsafeBufferPointer<Int>

    /// Returns the description of a class, for its models that are in no context.
    public static func of(_ type: any _DeclaredModel.Type) -> _ModelClass {
        ClassRegistry.shared.withLock { $0.descriptions(of: [type])[0] }
    }

    /// Returns the index of a subclass's first property.
    public static func firstIndex(of type: any _DeclaredModel.Type) -> Int {
        ClassRegistry.shared.withLock { $0.entry(of: type).start.property }
    }

    init(_ topmost: ClassRegistry.Entry, subclasses: [ClassRegistry.Entry]) {
        let entries: [ClassRegistry.Entry] = [topmost] + subclasses
        let declarations: [_ModelDeclaration] = entries.map {
            _ModelDeclaration(of: $0.type, in: topmost.type, from: $0.start)
        }
        var classes: [ConcreteClass] = []
        for (entry, declaration) in zip(entries, declarations) {
            let superclass: ConcreteClass? = classes.first { $0.type == entry.superclass?.type }
            classes.append(ConcreteClass(entry.type, declaration, superclass: superclass))
        }
        concreteClasses = classes
        root = classes[0]
        name = root.name
        ordinal = topmost.ordinal
        mayInherit = declarations[0].mayInherit
        problems = declarations.flatMap(\.problems)
        properties = declarations.flatMap(\.properties)
        classAttribute = subclasses.isEmpty ? nil : declarations[0].classAttribute(topmost.type, for: classes)
        attributes =
            properties.compactMap { $0 as? AttributeProperty }.filter(\.isStored)
            + (classAttribute.map { [$0] } ?? [])
        relationships = properties.compactMap { $0 as? RelationshipProperty }
        toOnes = relationships.filter { !$0.isToMany }
        table = Table(
            name: name,
            attributes: attributes.map { Table.Column($0.name, $0.isExternal ? .externalValue : .value) },
            links: toOnes.map(\.name))
        columnProperties = attributes + toOnes
        for (column, property) in zip(table.columns, columnProperties) { property.column = column }
        let all: [ModelProperty] = properties + columnProperties
        var indexed = [ModelProperty?](repeating: nil, count: (all.map(\.index).max() ?? -1) + 1)
        for property in all { indexed[property.index] = property }
        indexedProperties = indexed
        linkIndices = Self.permanent(indexed.map { ($0 as? RelationshipProperty)?.linkIndex ?? 0 })
        readerColumns = Self.permanent(
            indexed.map {
                ($0 as? AttributeProperty).flatMap { $0.kind == .transformed ? nil : $0.column } ?? 0
            })
        toOnePlaces = Self.permanent(toOnes.map { ($0.column, $0.linkIndex) })
        observedMask = properties.reduce(PropertyMask.deletion) { $0.union($1.mask) }
        objectAccess = root.objectAccess
        read = Self.reader(of: topmost.type)
        for relationship in relationships { relationship.owner = self }
        for concrete in classes {
            uniques += columns(concrete.uniques, purpose: "unique").map {
                UniqueKey(properties: $0, declaringClass: concrete)
            }
            indexes += columns(concrete.indexes, purpose: "indexed")
        }
    }

    var hasToManys: Bool { relationships.count > toOnes.count }

    /// The property that an accessor names by its index.
    subscript(index: Int) -> ModelProperty {
        guard let property = indexedProperties[index] else {
            preconditionFailure("A model of \(name) has the description of a schema that lacks its class.")
        }
        return property
    }

    func property(at keyPath: AnyKeyPath) -> ModelProperty? {
        for concrete in concreteClasses {
            if let property = concrete.property(at: keyPath) { return property }
        }
        return nil
    }

    /// Whether a key path is `persistentModelID`, or the `id` that stands for it.
    func isIdentifier(_ keyPath: AnyKeyPath) -> Bool {
        concreteClasses.contains { $0.objectAccess.identifierKeyPaths.contains(keyPath) }
    }

    package func property(inColumn column: Int) -> ModelProperty {
        columnProperties[column - table.columns.lowerBound]
    }

    /// The nearest class here that a type is, or inherits from.
    package func concreteClass(of type: Any.Type) -> ConcreteClass {
        guard classAttribute != nil else { return root }
        return concreteClasses.first { $0.type == type } ?? concreteClasses.last { $0.includes(type) } ?? root
    }

    /// The class that a row's `$class` names, or `nil` if that is not here.
    package func concreteClass(storedAs name: String?) -> ConcreteClass? {
        guard let name else { return root }
        return concreteClasses.first { $0.name == name }
    }

    /// The names of a class and its subclasses.
    func names(ofKindsOf concrete: ConcreteClass) -> [String] {
        concreteClasses.filter { concrete.includes($0.type) }.map(\.name)
    }

    private static func reader<Model: _DeclaredModel>(of _: Model.Type) -> (AnyObject, inout _RowReader) ->
        Void
    {
        { unsafeDowncast($0, to: Model.self)._$read(from: &$1) }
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
                let isOpaque: Bool =
                    purpose == "unique" && (property as? AttributeProperty)?.isComparable == false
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

/// A uniqueness constraint. It holds among the models of the class that declares it, those of subclasses too.
struct UniqueKey {
    let properties: [ModelProperty]
    let declaringClass: ConcreteClass
}
