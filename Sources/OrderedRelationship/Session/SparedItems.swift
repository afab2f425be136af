import SwiftData

/// The items that a save has taken out of a deleted owner's list, so that its cascade would not reach them.
///
/// If that save throws and the deletion is then taken back, the next save puts them back in their places. No earlier
/// call does, since it would shift the offsets that a view is showing.
final class SparedItems {
    struct Place {
        let form: any OwnedForm
        let owner: any PersistentModel
        let holder: AnyObject
        let item: any PersistentModel

        /// Whether the item is still out, where a rollback or an undo would have returned it.
        fileprivate var isEmpty: Bool { form.item(of: holder) == nil || form.owner(of: holder) == nil }
    }

    private var places: [Place] = []

    func add(_ place: Place) {
        places.append(place)
    }

    func forgetAll() {
        places = []
    }

    /// Comes before an edit, so that a row which that takes out does not return.
    func forgetReturned() {
        if !places.isEmpty { places.removeAll { !$0.isEmpty } }
    }

    /// Returns the items whose owners are no longer to be deleted.
    func putBack(in session: ListSession) {
        let empty: [Place] = places.filter(\.isEmpty)
        forgetAll()
        guard !empty.isEmpty else { return }
        let doomed: Set<ObjectIdentifier> = Set(
            session.graph.cascade(from: session.context.deletedModelsArray).map { ObjectIdentifier($0) })
        for place in empty {
            let models: [any PersistentModel] =
                [place.owner, place.item] + [place.holder as? any PersistentModel].compactMap { $0 }
            if doomed.contains(ObjectIdentifier(place.owner)) {
                add(place)
            } else if models.allSatisfy({ !$0.isDeleted && $0.modelContext === session.context }),
                !hasMoved(place, session)
            {
                place.form.mendCascade(through: place.holder, to: place.item, of: place.owner, session)
            }
        }
    }

    private func hasMoved(_ place: Place, _ session: ListSession) -> Bool {
        session.graph.memberships(of: place.item).contains {
            $0.form === place.form && (place.form.repetition == .once || $0.owner === place.owner)
        }
    }
}
