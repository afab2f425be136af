import OrderingCore
import SwiftData

/// Keeps rows in their places when they are inserted again by a unique value.
///
/// The save copies such a model over its stored twin, key and all. A list that is imported again has keys that were made
/// with no regard to the stored list's, so `A B C` would land on either side of the N that was added to it since.
struct Upserts {
    let session: ListSession

    private var finder: TwinFinder { TwinFinder(session: session) }

    /// Comes before a save.
    func keepPlaces(among changes: PendingChanges) {
        for sample in changes.samples where !session.graph.traits(of: sample).uniqueKeys.isEmpty {
            let type: Any.Type = type(of: sample)
            let models: [any PersistentModel] = changes.inserted(type).compactMap {
                Swift.type(of: $0) == type ? $0 as? any PersistentModel : nil
            }
            guard let first = models.first,
                !session.graph.lists.forms(ofOwner: first).isEmpty || session.graph.mayBeListed(type)
                    || !session.ownerlessColumns.isEmpty
            else { continue }
            let twins: [ObjectIdentifier: any PersistentModel] = finder.twins(of: models)
            if !session.graph.lists.forms(ofOwner: first).isEmpty { mergeLists(of: models, with: twins) }
            for model in models {
                if let twin = twins[ObjectIdentifier(model)] { keepPlace(of: twin, for: model) }
            }
        }
    }

    /// Comes after an edit of a list, where no `willSave` will.
    func keepPlaces(in list: ListReference) {
        guard list.form.owned != nil, let owner = list.owner as? any PersistentModel,
            !owner.persistentModelID.wasSaved, let twin = finder.twins(of: [owner]).values.first
        else { return }
        var end: Position?
        takePlaces(list, in: ListReference(form: list.form, owner: twin), end: &end)
    }

    /// The rows that several new owners add to the end of one list follow each other, as the owners do.
    private func mergeLists(
        of owners: [any PersistentModel], with stored: [ObjectIdentifier: any PersistentModel]
    ) {
        let twins: [ObjectIdentifier: any PersistentModel] = stored.merging(
            finder.earlierTwins(among: owners)
        ) { stored, _ in stored }
        var ends: [ListKey: Position?] = [:]
        for owner in owners {
            guard let twin = twins[ObjectIdentifier(owner)] else { continue }
            for form in session.graph.lists.forms(ofOwner: owner) {
                let old = ListReference(form: form, owner: twin)
                takePlaces(
                    ListReference(form: form, owner: owner), in: old, end: &ends[old.key, default: nil])
            }
        }
    }

    /// Gives a new owner's rows the places of their twins, in their own order. Any other goes before the row that follows
    /// it, or else at the end: after `end` too, which then becomes the last such row's position.
    private func takePlaces(_ new: ListReference, in old: ListReference, end: inout Position?) {
        let order: ListOrder = session.orders.order(of: new, in: session)
        let rows: [Row] = order.rows.mapAll { copy $0 }
        let stored: ListOrder = session.orders.order(of: old, in: session)
        guard !rows.isEmpty else { return }
        guard !stored.rows.isEmpty || end != nil else { return end = rows.compactMap(\.position).max() }
        let twins: [ObjectIdentifier: any PersistentModel] = finder.twins(
            of: rows.compactMap { $0.item as? any PersistentModel })
        let matches: [Int?] = Occurrences.match(
            rows.map { twins[$0.itemID].map { ObjectIdentifier($0) } ?? $0.itemID },
            in: stored.rows.mapAll { $0.itemID })
        var places: ArraySlice<Int> = matches.compactMap { $0 }.sorted()[...]
        let placer = Placer(list: old, memoryKey: stored.memoryKey, session: session)
        let writer = OrderWriter(order: order, session: session)
        var waiting: [Row] = []
        for (row, match) in zip(rows, matches) {
            guard match != nil, let place = places.popFirst(), let position = stored.rows.position(at: place)
            else {
                waiting.append(row)
                continue
            }
            let lower: Position? = place > 0 ? stored.rows.position(at: place - 1) : nil
            if !waiting.isEmpty && OrderWriter.hasRoom(lower, position) {
                writer.write(placer.positions(waiting.count, between: lower, and: position), to: waiting)
                waiting = []
            }
            writer.write(position, to: row)
        }
        if !waiting.isEmpty {
            let last: Position? =
                end ?? stored.rows.indices.reversed().lazy.compactMap(stored.rows.position).first
            let positions: [Position] = placer.positions(waiting.count, between: last, and: nil)
            writer.write(positions, to: waiting)
            end = positions.last
        }
        guard session.expectsWillSave, let form = old.form.owned, !form.isJoinable else { return }
        for case (let row, let match?) in zip(rows, matches) {
            reuse(stored.rows[match].holder, inPlaceOf: row.holder, in: form, owner: old.owner)
        }
    }

    /// An item whose place nobody chose takes its twin's. One that has an entry takes its twin's entry to that place.
    private func keepPlace(of twin: any PersistentModel, for item: any PersistentModel) {
        for form in session.graph.forms(ofItem: twin) where form.repetition == .once {
            guard let old = form.holders(ofItem: twin, atMost: 1)?.first,
                let new = form.holders(ofItem: item, atMost: 1)?.first
            else { continue }
            guard form.isJoinable else {
                reuse(old, inPlaceOf: new, in: form, owner: form.owner(of: new))
                continue
            }
            guard session.newcomers.isUnchosen(form.row(of: new), in: form), let owner = form.owner(of: old),
                form.owner(of: new).map({ $0 === owner }) ?? true, let position = form.row(of: old).position
            else { continue }
            form.write(position, to: new)
        }
        for column in session.ownerlessColumns.values { column.copyKey(twin, item) }
    }

    /// Gives a stored entry the item and the position of a new one, which goes. So the row stays the same record.
    private func reuse(
        _ stored: AnyObject, inPlaceOf new: AnyObject, in form: any OwnedForm, owner: AnyObject?
    ) {
        guard stored !== new, let owner, let entry = new as? any PersistentModel,
            let item = form.item(of: new),
            let position = form.row(of: new).position, form.row(of: stored).isVisible,
            let twin = form.item(of: stored), let oldOwner = form.owner(of: stored),
            let oldPosition = form.row(of: stored).position
        else { return }
        form.cutCascade(through: entry, session)
        session.context.delete(entry)
        form.mendCascade(through: stored, to: item, of: owner, session)
        if position != oldPosition { form.write(position, to: stored) }
        if owner !== oldOwner { form.attach([stored], to: owner, session) }
        session.ifSaveFails { session in
            if owner !== oldOwner { form.attach([stored], to: oldOwner, session) }
            if position != oldPosition { form.write(oldPosition, to: stored) }
            form.mendCascade(through: stored, to: twin, of: oldOwner, session)
            session.context.insert(entry)
            form.mendCascade(through: entry, to: item, of: owner, session)
        }
    }
}
