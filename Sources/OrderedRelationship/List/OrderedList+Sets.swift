import SwiftData

// A set has no order of its own, so its members keep the one that they have in their lists.
extension OrderedList {
    static func isSet<Values: Sequence>(_ values: Values) -> Bool where Values.Element: Hashable {
        Values.self == Set<Values.Element>.self
    }

    func inOrder(_ elements: some Sequence<Element>) -> [Element] {
        Self.isSet(elements)
            ? inListOrder(elements.map(name)).compactMap(\.item).map(Self.element) : Array(elements)
    }

    /// Sorts rows as their lists have them: this list's first, then those of others, then items that are in none.
    func inListOrder(_ names: [RowName]) -> [RowName] {
        typealias Place = (
            name: RowName, rank: Int, owner: PersistentIdentifier?, row: Row, form: any ListForm
        )
        let places: [Place] = names.compactMap { name in
            guard let item = name.item else { return nil }
            var found: [(form: any ListForm, holder: AnyObject)] = []
            if case .holder(let holder, let form?) = name {
                found = [(form, holder)]
            } else if Self.element(item).modelContext != nil || list.context == nil {
                let others: [any ListForm] =
                    list.form.owned == nil ? [] : list.session?.graph.forms(ofItem: Self.element(item)) ?? []
                found = ([list.form] + others.filter { $0 !== list.form }).flatMap { form in
                    (form.holders(ofItem: item, atMost: .max) ?? []).map { (form, $0) }
                }
            }
            let candidates: [Place] = found.map { form, holder in
                let owner: PersistentIdentifier? = form.owned.flatMap {
                    $0.owner(of: holder).map($0.identifier(ofOwner:))
                }
                let rank: Int =
                    form === list.form && list.has(holder) ? 0 : owner == nil ? 3 : form === list.form ? 1 : 2
                return (name, rank, owner, form.row(of: holder), form)
            }
            let unlisted: Place = (
                name, 4, Self.element(item).persistentModelID,
                Row(holder: item, order: 0, text: "", kind: .unplaced), list.form
            )
            return candidates.min(by: precedes) ?? unlisted
        }
        func precedes(_ lhs: Place, _ rhs: Place) -> Bool {
            guard lhs.rank == rhs.rank else { return lhs.rank < rhs.rank }
            if let left = lhs.owner, let right = rhs.owner, left != right { return left < right }
            guard lhs.form === rhs.form else {
                return lhs.form.owned?.name ?? "" < rhs.form.owned?.name ?? ""
            }
            return lhs.rank < 4 && lhs.form.precedes(lhs.row, rhs.row)
        }
        return places.sorted(by: precedes).map(\.name)
    }
}
