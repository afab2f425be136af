import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// How the models of one class and its subclasses are records. A subclass's record has its name in the field `$class`.
final class ModelType {
    static let classField = Field(Table.className)

    let modelClass: _ModelClass
    let name: String
    let properties: [ModelProperty]
    let declared: ModelDeclarations
    /// The to-ones through which a cascade can reach the model.
    let ownerLinks: [RelationshipProperty]
    /// The links to the owners of lists that do not cascade.
    let looseListLinks: [RelationshipProperty]
    /// By column.
    private let fields: [Field]

    /// By link, the fields that are tied to it.
    var tiedFields: [Field: [Field]] {
        Dictionary(declared.ties.map { (field($0), $1.map(field)) }) { $1 }
    }

    /// If the model is a list's entry, its link to the item.
    var itemLink: RelationshipProperty? {
        modelClass.toOnes.first { link in
            link.destination.heldEnds.contains { $0.end === link.inverse && $0.anchor != nil }
        }
    }

    init(_ modelClass: _ModelClass, former: FormerNames, declared: ModelDeclarations) {
        self.modelClass = modelClass
        self.declared = declared
        name = modelClass.name
        properties = modelClass.syncedProperties
        ownerLinks = declared.owners.filter { !$0.isToMany }
        looseListLinks = declared.ties.map(\.link).filter { !declared.owners.contains($0) }
        fields = [Field("")] + properties.map { former.field(of: $0, in: modelClass) }
    }

    func field(_ property: ModelProperty) -> Field { fields[property.column] }

    /// The class of a record's model, or `nil` if this version of the models lacks it.
    func concreteClass(of record: Record) -> ConcreteClass? {
        guard let value = record[Self.classField]?.value, value != .null else { return modelClass.root }
        return value.column?.text.flatMap { modelClass.concreteClass(storedAs: $0) }
    }

    /// The properties that are written whenever one is: itself, and those that its groups lead to.
    func group(of property: ModelProperty) -> [ModelProperty] {
        var members: Set<ModelProperty> = [property]
        for _ in declared.groups {
            for group in declared.groups where !members.isDisjoint(with: group) { members.formUnion(group) }
        }
        return properties.filter(members.contains)
    }

    func attributes(tiedTo link: ModelProperty) -> [ModelProperty] {
        declared.ties.first { $0.link === link }?.attributes ?? []
    }

    /// What the links to a deleted model with an identity name in its place. No record has that name, and `restore` finds
    /// them by it. It is `nil` for any other model, whose links stay as they are.
    static func releasedName(_ name: String) -> String? {
        name.hasPrefix("id:") ? "was:" + name : nil
    }

    /// The name that all devices give to a model with some values, or `nil` if it has no identity.
    func identityName(_ value: (AttributeProperty) -> SQLValue) -> String? {
        guard
            let concrete = modelClass.concreteClass(
                storedAs: modelClass.classAttribute.flatMap { value($0).text }),
            let identity = declared.identities[concrete.name]
        else { return nil }
        var values: [String: Value] = [:]
        for attribute in identity {
            guard case let column = value(attribute), !column.isNull, column != .text("") else { return nil }
            values[field(attribute).name] = Value(column)
        }
        let text: String = PermanentSpelling.object(values, PermanentSpelling.value)
        return "id:\(concrete.name):\(Digest.of(Data(text.utf8)).prefix(32))"
    }
}

extension AttributeProperty {
    /// Whether a fetch could read a value.
    func accepts(_ value: Value) -> Bool {
        value.column.map { (try? check($0)) != nil } ?? (value.large != nil && kind == .data)
    }

    /// Whether a cell that the attribute does not accept could be right for another version of the models: it has a new
    /// case of an enum, a wider number or `nil`, or another version wrote it.
    func couldSuitAnotherVersion(_ cell: Cell, than version: Int64) -> Bool {
        switch (cell.value.column, kind) {
        case (.null?, _), (.text?, .json), (.integer?, .integer), (.blob?, .transformed): true
        case (let column, _): column != nil && cell.stamp.version != 0 && cell.stamp.version != version
        }
    }
}
