import SwiftDataSQLite

/// One Swift class among those that share a ``_ModelClass``. Without inheritance there is just one.
package final class ConcreteClass: @unchecked Sendable {
    /// A property of the class, with key paths that start at this class although it may be inherited.
    struct Member {
        let property: ModelProperty
        let keyPath: AnyKeyPath
        /// The key path from an optional model.
        let chainedKeyPath: AnyKeyPath
    }

    package let name: String
    package let type: any _DeclaredModel.Type
    package let superclass: ConcreteClass?
    /// The inherited properties, and then its own.
    let members: [Member]
    /// Those of the attributes that have a column.
    let attributes: [AttributeProperty]
    let attributeCount: Int
    /// Its own constraints and indexes.
    let uniques: [[AnyKeyPath]]
    let indexes: [[AnyKeyPath]]
    let objectAccess: _ObjectAccess
    /// Makes a model that has only its default values, to stand for a row that is gone.
    let makeBlank: () -> AnyObject
    /// Makes a model that has what the reader could fill in of a row.
    let make: (inout _RowReader) -> AnyObject
    /// Whether a type is this class, or inherits from it.
    package let includes: (Any.Type) -> Bool

    init<Model: _DeclaredModel>(_: Model.Type, _ declaration: _ModelDeclaration, superclass: ConcreteClass?) {
        let inherited: [Member] = zip(superclass?.members ?? [], declaration.inheritedKeyPaths).map {
            Member(property: $0.property, keyPath: $1.0, chainedKeyPath: $1.1)
        }
        let own: [ModelProperty] = declaration.properties
        name = String(describing: Model.self)
        type = Model.self
        self.superclass = superclass
        members =
            inherited
            + own.map { Member(property: $0, keyPath: $0.keyPath, chainedKeyPath: $0.chainedKeyPath) }
        attributes = members.compactMap { $0.property as? AttributeProperty }.filter(\.isStored)
        attributeCount = attributes.count
        uniques =
            own.filter { ($0 as? AttributeProperty)?.options.isUnique == true }.map { [$0.keyPath] }
            + own.filter { ($0 as? RelationshipProperty)?.options.isUnique == true }.map { [$0.keyPath] }
            + declaration.uniques
        indexes = declaration.indexes
        objectAccess = Model._objectAccess
        makeBlank = { Model(_$blank: _Blank()) }
        make = { reader in
            let model = Model(_$blank: _Blank())
            model._$read(from: &reader)
            return model
        }
        includes = { $0 is Model.Type }
    }

    /// The properties that the class itself declares.
    var ownProperties: [ModelProperty] { members.dropFirst(superclass?.members.count ?? 0).map(\.property) }

    /// What a row of this class has in `$class`.
    package var storedName: SQLValue { superclass == nil ? .null : .text(name) }

    func property(at keyPath: AnyKeyPath) -> ModelProperty? {
        members.first { $0.keyPath == keyPath }?.property
    }

    /// The names, as they are written, of the properties in some constraints or indexes.
    func names(in lists: [[AnyKeyPath]]) -> [[String]] {
        lists.filter { !$0.isEmpty }.map { list in
            list.compactMap { keyPath in
                sequence(first: self, next: \.superclass).lazy.compactMap { $0.property(at: keyPath) }.first?
                    .declaredName
            }
        }
    }

    func keyPath(of property: ModelProperty) -> AnyKeyPath? {
        members.first { $0.property === property }?.keyPath
    }
}
