import OrderingCore
import SwiftData

/// Finds the rows that joined a list in this context without the list's giving them a key.
///
/// `Item(list: list)` and `item.list = other` are how most SwiftData code adds and moves rows. Such a newcomer shows
/// last, in the order of joining, and the next save or edit gives it a key there. A row that sync or an old version
/// brought is no newcomer, and is never written.
final class Newcomers {
    /// Keeps a newcomer's turn, which neither its model nor its owner's array does.
    private struct Record {
        weak var holder: AnyObject?
        let home: KeyOrigins.Home
        let key: String
        let rank: Int
        let list: WeakList
        /// The key that an edit of other rows gave it.
        var keyInPassing: String?

        /// The owned list in which the holder is still without a key of its own.
        var waitingList: ListReference? {
            guard let list = list.reference, let model = holder as? any PersistentModel,
                model.modelContext != nil,
                !model.isDeleted, list.has(model), list.form.row(of: model).key == key
            else { return nil }
            return list
        }
    }

    /// A row that has just been found to be a newcomer.
    private struct Arrival {
        let row: Row
        /// The owner whose list its key was made for.
        let source: PersistentIdentifier?
        /// Its identifier, if a save that went unheard has shuffled it out of the order of joining.
        var savedAs: PersistentIdentifier?
    }

    let arrayObservers = ArrayObservers()
    private var records: [HolderKey: Record] = [:]
    private var nextRank: Int = 0

    var isEmpty: Bool { records.isEmpty }

    /// The owned lists whose newcomers have been seen, and have no keys yet.
    var lists: [ListReference] {
        var seen: Set<ListKey> = []
        return records.values.sorted { $0.rank < $1.rank }.compactMap(\.waitingList).filter {
            seen.insert($0.key).inserted
        }
    }

    /// The newcomers that have been seen in the lists of a form, in their order.
    func holders(in form: ObjectIdentifier) -> [AnyObject] {
        records.filter { $0.key.form == form }.values.sorted { $0.rank < $1.rank }.compactMap(\.holder)
    }

    func noteKeyInPassing(_ position: Position, of holder: AnyObject, in form: any ListForm) {
        records[HolderKey(holder: ObjectIdentifier(holder), form: form.identity)]?.keyInPassing = position.key
    }

    /// Whether nobody has chosen a row's place: it has no key, or one that only kept it last.
    func isUnchosen(_ row: Row, in form: any ListForm) -> Bool {
        let record: Record? = records[HolderKey(holder: row.holderID, form: form.identity)]
        return row.isKeyless || (record?.holder === row.holder && record?.keyInPassing == row.key)
    }

    /// Lets go of the newcomers that have got keys, unless an undo could take those away again.
    func forgetSettled(in session: ListSession) {
        guard !records.isEmpty else { return }
        let canUndo: Bool = session.context.undoManager != nil
        records = records.filter { _, record in
            canUndo ? record.holder != nil : !session.expectsWillSave && record.waitingList != nil
        }
    }

    /// The offsets of the newcomers among some rows of a list, in the order that they show.
    ///
    /// - Parameters:
    ///   - rows: The rows. Those that have joined since the last save are in the order of joining.
    ///   - given: The list.
    ///   - session: Its session.
    func offsets(in rows: [Row], of given: ListReference, _ session: ListSession) -> [Int] {
        guard given.form.isJoinable, session.context.hasChanges || !session.expectsWillSave else { return [] }
        let list: ListReference = given.form.storedList(of: given.owner, in: session) ?? given
        let home = KeyOrigins.Home(list)
        let mayHaveJoined: (AnyObject) -> Bool = list.form.joinTest(in: session)
        let trustsSaved: Bool = !arrayObservers.sawNoOtherWriter(of: list)
        let isOwned: Bool = list.form.owned != nil
        var ranked: [(offset: Int, rank: Int)] = []
        var arrivals: [Int: Arrival] = [:]
        var doubtful: [Int] = []
        for offset in rows.indices where isOwned ? rows[offset].isVisible : rows[offset].isKeyless {
            let isChanged: Bool = mayHaveJoined(rows[offset].holder)
            if let rank = rank(of: rows[offset], at: home, session) {
                ranked.append((offset, rank))
            } else if isChanged || !trustsSaved {
                let row: Row = rows[offset]
                let origin: KeyOrigins.Origin? = session.origins.origin(of: row.holder, in: list.form)
                let source: KeyOrigins.Home? = origin?.hasKey(of: row) == true ? origin?.home : nil
                let wasSaved: Bool = list.form.identifier(of: row.holder).wasSaved
                if row.isKeyless && !wasSaved {
                    arrivals[offset] = Arrival(row: row, source: nil)
                } else if source?.isSame(as: home) == true || !isOwned {
                    continue
                } else if wasSaved && isChanged {
                    doubtful.append(offset)
                } else if source != nil || (row.isKeyless && origin?.home.isSame(as: home) != true) {
                    arrivals[offset] = Arrival(
                        row: row, source: source?.identifier,
                        savedAs: wasSaved ? list.form.identifier(of: row.holder) : nil)
                }
            }
        }
        let sources: [PersistentIdentifier??] = formerOwners(of: doubtful.map { rows[$0] }, in: list, session)
        for (offset, source) in zip(doubtful, sources) {
            if let source {
                arrivals[offset] = Arrival(row: rows[offset], source: source)
            } else {
                session.origins.note(rows[offset], at: home)
            }
        }
        let fresh: [Int] = Self.inOrder(arrivals, in: list.form)
        for offset in fresh {
            records[HolderKey(holder: rows[offset].holderID, form: home.form)] = Record(
                holder: rows[offset].holder, home: home, key: rows[offset].key, rank: nextRank,
                list: WeakList(list))
            nextRank += 1
        }
        return ranked.sorted { $0.rank < $1.rank }.map(\.offset) + fresh
    }

    private func rank(of row: borrowing Row, at home: KeyOrigins.Home, _ session: ListSession) -> Int? {
        guard !records.isEmpty, let record = records[HolderKey(holder: row.holderID, form: home.form)],
            record.holder === row.holder, record.key == row.key,
            record.list.isOwnerless || record.home.isSame(as: home)
        else { return nil }
        // With no changes it was rolled back or saved, and only a save that went unheard leaves it without a key.
        return !session.expectsWillSave || (row.holder as? any PersistentModel)?.hasChanges == true
            ? record.rank : nil
    }

    /// For each saved row that has changes, the owner that its key was made for, or `nil` if it is this list's key.
    private func formerOwners(of rows: [Row], in list: ListReference, _ session: ListSession)
        -> [PersistentIdentifier??]
    {
        guard !rows.isEmpty, let form = list.form.owned else { return [] }
        let stored: [PersistentIdentifier: StoredPlace] = form.storedPlaces(of: rows.map(\.holder), session)
        let owner: PersistentIdentifier = form.identifier(ofOwner: list.owner)
        return rows.map { row in
            let place: StoredPlace? = stored[form.identifier(of: row.holder)]
            if let place, place.key == row.key {
                // Undoing a saved removal gives a row its owner back, and with that its place.
                let isRestored: Bool = place.owner == nil && !row.isKeyless && session.hasUndone
                return place.owner == owner || isRestored ? nil : .some(place.owner)
            }
            guard let origin = session.origins.origin(of: row.holder, in: form), origin.hasKey(of: row) else {
                return nil
            }
            return .some(origin.home.identifier)
        }
    }

    /// Arrivals stand in the order of joining, but those from one list share their turns in the order that they had.
    private static func inOrder(_ arrivals: [Int: Arrival], in form: any ListForm) -> [Int] {
        let joined: [(offset: Int, arrival: Arrival)] = arrivals.map { ($0, $1) }.sorted { left, right in
            switch (left.arrival.savedAs, right.arrival.savedAs) {
            case (let first?, let second?): first < second
            case (nil, nil): left.offset < right.offset
            case (let first, _): first != nil
            }
        }
        var result: [Int] = joined.map(\.offset)
        for (source, turns) in Dictionary(grouping: joined.indices, by: { joined[$0].arrival.source }) {
            let sorted: [Int] = turns.sorted {
                let left: Row = joined[$0].arrival.row
                let right: Row = joined[$1].arrival.row
                guard source == nil else { return form.precedes(left, right) }
                // New rows have an order only if they were given legacy values.
                return (left.kind == .legacy ? left.order : .max)
                    < (right.kind == .legacy ? right.order : .max)
            }
            for (turn, taker) in zip(turns, sorted) { result[turn] = joined[taker].offset }
        }
        return result
    }
}

/// What the store has for a child: its key, and its owner.
struct StoredPlace {
    let key: String
    let owner: PersistentIdentifier?
}

/// A list that does not hold its owner.
struct WeakList {
    private let form: (any OwnedForm)?
    private weak var owner: AnyObject?

    init(_ list: ListReference) {
        form = list.form.owned
        owner = form == nil ? nil : list.owner
    }

    var isOwnerless: Bool { form == nil }

    /// `nil` if the list has no owner, or no longer has.
    var reference: ListReference? {
        guard let form, let owner else { return nil }
        return ListReference(form: form, owner: owner)
    }
}
