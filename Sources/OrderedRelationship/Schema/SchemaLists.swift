import SwiftData

/// The ordered properties of one schema.
///
/// A linked list is found through the type of its entries. A schema says nothing of a direct list, so the macro gives
/// the owner a stored property that holds it, which is read from the first owner of each type.
final class SchemaLists {
    private var byOwner: [ObjectIdentifier: [any OwnedForm]] = [:]
    private var all: [any OwnedForm] = []
    /// Emptied when a form is added.
    private var byItem: [ObjectIdentifier: [any OwnedForm]] = [:]
    private var metNames: Set<String> = []

    init(_ schema: Schema) {
        for relationship in schema.entities.lazy.flatMap(\.relationships) {
            if let entries = relationship.valueType as? any _EntryValue.Type { add(entries.form) }
        }
    }

    /// The forms of an owner's lists.
    func forms(ofOwner owner: AnyObject) -> [any OwnedForm] {
        if let known = byOwner[ObjectIdentifier(type(of: owner))] { return known }
        let lineage: [Mirror] = Mirror.lineage(of: owner)
        let forms: [any OwnedForm] = lineage.flatMap(\.children).compactMap {
            $0.label?.hasPrefix("_$declares_") == true ? ($0.value as? any ListDeclaration)?.form : nil
        }
        byOwner[ObjectIdentifier(type(of: owner))] = forms
        metNames.formUnion(lineage.map { String(describing: $0.subjectType) })
        for form in forms { add(form) }
        return forms
    }

    /// Whether ``forms(ofOwner:)`` has been asked about a model of the entity with some name.
    func hasMetOwner(named name: String) -> Bool { metNames.contains(name) }

    /// The linked forms that list an item's class or a superclass, and the direct forms of the owners that have been met.
    func forms(ofItem item: AnyObject) -> [any OwnedForm] {
        forms(ofItemType: type(of: item))
    }

    func forms(ofItemType type: Any.Type) -> [any OwnedForm] {
        if let known = byItem[ObjectIdentifier(type)] { return known }
        let forms: [any OwnedForm] = all.filter { $0.itemType.includes(type) }
        byItem[ObjectIdentifier(type)] = forms
        return forms
    }

    private func add(_ form: any OwnedForm) {
        guard !all.contains(where: { $0 === form }) else { return }
        all.append(form)
        byItem = [:]
    }
}

/// An ``OrderedListProperty`` of any element.
protocol ListDeclaration {
    var form: any OwnedForm { get }
}

extension _EntryValue {
    /// The form of the lists that these entries are in.
    static var form: any OwnedForm {
        func form<Entry: _OrderedEntry>(of entry: Entry.Type) -> any OwnedForm { Entry._property.form }
        return form(of: _entryType)
    }
}
