import SwiftData

// Which models can join a list, and as which instances.
extension OrderedList {
    func name(_ element: Element) -> RowName {
        .item(local(element, element.modelContext === list.context ? nil : list.session))
    }

    /// The items as the list's own context has them, less the deleted ones.
    func local(_ elements: [Element], _ session: ListSession?) -> [AnyObject] {
        elements.map { local($0, session) }.filter { !$0.isDeleted }
    }

    /// Runs an edit with those of some items that can join the list. None can if its owner is deleted.
    func admitting(_ elements: [Element], _ body: ([AnyObject], ListSession?) -> Void) {
        guard !elements.isEmpty, prepareOwner(for: elements) else { return }
        change { session in
            var items: [AnyObject] = []
            items.reserveCapacity(elements.count)
            admit(elements, session) { if let item = $0 { items.append(item) } }
            if !items.isEmpty { body(items, session) }
        }
    }

    /// The same for one item, which spares the arrays of a generic type.
    func admitting(_ element: Element, _ body: ([AnyObject], ListSession?) -> Void) {
        guard let session = list.session else { return admitting([element], body) }
        guard !list.form.isDeleted(owner: list.owner) else { return }
        session.edit(list) {
            if let item = admit(element, session, isOwnerDeleted: isOwnerDeleted(session)) {
                body([item], session)
            }
        }
    }

    /// Puts the owner into its items' context, as iOS 17 needs before they are linked. False if it is deleted.
    func prepareOwner(for elements: [Element]) -> Bool {
        guard !list.form.isDeleted(owner: list.owner) else { return false }
        if list.context == nil, let form = list.form.owned,
            let context = elements.lazy.compactMap(\.modelContext).first
        {
            // An owner whose context has been released cannot join another.
            guard !form.identifier(ofOwner: list.owner).wasSaved else { return false }
            form.insert(list.owner, into: context)
        }
        return true
    }

    /// Puts items into the list's context, taking back their unsaved deletions. Those that cannot join become `nil`.
    func admit(_ elements: [Element], _ session: ListSession?) -> [AnyObject?] {
        var items: [AnyObject?] = []
        admit(elements, session) { items.append($0) }
        return items
    }

    private func admit(_ elements: [Element], _ session: ListSession?, each: (AnyObject?) -> Void) {
        let isOwnerDeleted: Bool = session.map(isOwnerDeleted) ?? false
        for index in 0..<elements.count {
            each(admit(elements[index], session, isOwnerDeleted: isOwnerDeleted))
        }
    }

    private func isOwnerDeleted(_ session: ListSession) -> Bool {
        CascadeGuard(session: session).willDelete(list.owner)
    }

    private func admit(_ element: Element, _ session: ListSession?, isOwnerDeleted: Bool) -> AnyObject? {
        // What is saved elsewhere must not be carried into a cascade that is already under way.
        if isOwnerDeleted && element.persistentModelID.wasSaved { return nil }
        let item: Element = local(element, session)
        if let session, !enter(item, session) { return nil }
        return item.isDeleted || list.form.makesCycle(item, in: list.owner) ? nil : item
    }

    /// Returns whether the item can be related to the list's owner.
    private func enter(_ item: Element, _ session: ListSession) -> Bool {
        let form: (any OwnedForm)? = list.form.owned
        let context: ModelContext = session.context
        guard item.modelContext !== context else {
            ItemDeletion(session: session).takeBack(item)
            if let form { CascadeGuard(session: session).warnIfUnguarded(item, joining: form) }
            return true
        }
        guard let form else { return true }
        context.insert(item)
        guard item.modelContext === context else { return false }
        // A rollback leaves a new item with the entries that it had, and on Apple's with their owners too.
        if !session.traits.keepsModelsCurrent {
            for place in session.graph.memberships(of: item)
            where place.form.identifier(ofOwner: place.owner).wasSaved {
                place.form.detach([place.holder], from: place.owner, session)
            }
        }
        guard form.repetition != .once else { return true }
        for case let entry as any _OrderedEntry in form.holders(ofItem: item, atMost: .max) ?? []
        where form.owner(of: entry) == nil {
            session.detached.add(entry, item: item, in: form)
        }
        return true
    }

    /// This context's instance of a model that was saved in another, or else the model itself.
    func local(_ element: Element, _ session: ListSession?) -> Element {
        let identifier: PersistentIdentifier = element.persistentModelID
        guard identifier.wasSaved, let session, element.modelContext !== session.context else {
            return element
        }
        if let form = list.form.owned {
            return form.model(for: identifier, in: session) as? Element ?? element
        }
        // With no key path from the macro there is no fetch to ask with, but a model in a context has a row.
        let isInSameStore: Bool = element.modelContext?.container === session.context.container
        return session.context.registeredModel(for: identifier)
            ?? (isInSameStore ? session.context.model(for: identifier) as? Element : nil) ?? element
    }
}
