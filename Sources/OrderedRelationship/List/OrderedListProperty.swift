import StoreContract
import SwiftData

/// All the lists of one ordered property. `@OrderedRelationship` generates one on the class, as `Playlist.$songs`.
public struct OrderedListProperty<Element: PersistentModel>: Sendable {
    let form: any OwnedForm

    /// Returns what is in no list of this property although it once was, or was meant to be.
    ///
    /// ```swift
    /// let strays = try Playlist.$songs.strays(in: context)
    /// inbox.$songs.adopt(strays)
    /// ```
    ///
    /// In the direct form that is each child that has a position and no owner, unless another property lists it. A
    /// model that lists its own type in the direct form has none, since a child with no parent is a root.
    public func strays(in context: ModelContext) throws -> [Stray<Element>] {
        let session: ListSession = .of(context)
        var seen: Set<ObjectIdentifier> = []
        return try form.strayCandidates(in: session).filter { seen.insert(ObjectIdentifier($0)).inserted }
            .map(form.row).sorted(by: form.precedes).compactMap { Stray($0.holder, in: form, session) }
    }
}

extension OrderedListProperty: ListDeclaration, RelationshipRulesProvider {
    package var rules: RelationshipRules { form.rules }
}

// What the code that `@OrderedRelationship` generates calls.
extension OrderedListProperty {
    public init<Entry: _OrderedEntry>(
        _entries entries: _OwnedRows<Entry._Owner, Entry>, paths: _EntryPaths<Entry>,
        inverse: _EntryInverse<Element, Entry>, repeats: Bool
    ) where Entry._Item == Element {
        form = LinkedForm(entries, paths, inverse, repeats: repeats)
        _ContextObserver.start()
    }

    public init<Owner: PersistentModel>(
        _children children: _OwnedRows<Owner, Element>, column: _KeyColumn<Element>
    ) {
        form = DirectForm(children, column)
        _ContextObserver.start()
    }

    public func _list(of owner: some PersistentModel) -> OrderedList<Element> {
        OrderedList(list: ListReference(form: form, owner: owner))
    }
}
