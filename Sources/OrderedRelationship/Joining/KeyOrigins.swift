import OrderingCore
import SwiftData

/// Which list each key was made for, as far as a context knows.
///
/// A key means something only among its own list's. `item.list = other` brings the old key along, and nothing in the
/// model says so. This notes the keys that lists write, and with Apple's store the ones that they read too.
final class KeyOrigins {
    /// Names an owner without holding it.
    final class Home {
        let form: ObjectIdentifier
        let identifier: PersistentIdentifier?
        private let wasSaved: Bool
        private let address: ObjectIdentifier

        init(_ list: ListReference) {
            form = list.key.form
            identifier = list.form.owned?.identifier(ofOwner: list.owner)
            wasSaved = identifier?.wasSaved ?? false
            address = ObjectIdentifier(list.owner)
        }

        /// An identifier changes at the first save, and an address can be used again.
        func isSame(as other: Home) -> Bool {
            form == other.form && (wasSaved ? identifier == other.identifier : address == other.address)
        }
    }

    struct Origin {
        let order: Int64
        let text: String?
        let home: Home

        func hasKey(of row: Row) -> Bool { order == row.order && text == row.text }
    }

    /// Without this, an origin could outlive its model and pass to another at the same address.
    private struct WeakModels {
        weak var holder: AnyObject?
        weak var item: AnyObject?
    }

    private static var unfiledLimit: Int { 1 << 18 }

    /// Whether every row that is read is noted, for as long as its model lives. If not, only the unsaved writes are.
    let notesReads: Bool
    private var origins: [HolderKey: Origin] = [:]
    private var weakModels: [HolderKey: WeakModels] = [:]
    /// The latest writes. Most are saved before anything asks about them.
    private var unfiled: [(holder: ObjectIdentifier, origin: Origin)] = []
    private var pruningCount: Int = 64

    init(notesReads: Bool) {
        self.notesReads = notesReads
    }

    func note(_ row: borrowing Row, at home: Home) {
        note(Origin(order: row.order, text: row.text, home: home), of: row.holder, item: row.item)
    }

    func note(_ position: Position, of holder: AnyObject, item: AnyObject, at home: Home) {
        note(
            Origin(order: position.order, text: position.isWhole ? nil : position.key, home: home),
            of: holder, item: item)
    }

    private func note(_ origin: Origin, of holder: AnyObject, item: AnyObject) {
        guard notesReads else {
            unfiled.append((ObjectIdentifier(holder), origin))
            if unfiled.count >= Self.unfiledLimit { file() }
            return
        }
        if weakModels.count >= pruningCount { prune() }
        let key = HolderKey(holder: ObjectIdentifier(holder), form: origin.home.form)
        origins[key] = origin
        weakModels[key] = WeakModels(holder: holder, item: item === holder ? nil : item)
    }

    func origin(of holder: AnyObject, in form: any ListForm) -> Origin? {
        file()
        let key = HolderKey(holder: ObjectIdentifier(holder), form: form.identity)
        return !notesReads || weakModels[key]?.holder === holder ? origins[key] : nil
    }

    /// Whether a row's key is known to have been made for a list.
    func isOwn(_ row: Row, at home: Home, in form: any ListForm) -> Bool {
        origin(of: row.holder, in: form).map { $0.hasKey(of: row) && $0.home.isSame(as: home) } ?? false
    }

    /// The list of the first write that has not been looked up.
    var firstHome: Home? { unfiled.first?.origin.home }

    /// How many of some models, from the first, are the ones that ``firstHome`` wrote, in that order.
    ///
    /// That is how a list is filled, and it spares looking each up.
    func countOfFirstWrites(among models: [AnyObject]) -> Int {
        let home: Home? = firstHome
        let writes: [(holder: ObjectIdentifier, origin: Origin)] = unfiled
        let limit: Int = min(writes.count, models.count)
        return (0..<limit).first {
            writes[$0].holder != ObjectIdentifier(models[$0]) || writes[$0].origin.home !== home
        } ?? limit
    }

    /// The item that an entry had when it last showed, if that model still exists.
    func lastItem(of entry: AnyObject, in form: any ListForm) -> AnyObject? {
        weakModels[HolderKey(holder: ObjectIdentifier(entry), form: form.identity)].flatMap {
            $0.holder === entry ? $0.item : nil
        }
    }

    /// Whether a list has read or written a holder, which is therefore loaded. It needs ``notesReads``.
    func hasSeen(_ holder: AnyObject, in form: any ListForm) -> Bool {
        assert(notesReads)
        return weakModels[HolderKey(holder: ObjectIdentifier(holder), form: form.identity)]?.holder === holder
    }

    func forget(_ holder: AnyObject, in form: any ListForm) {
        origins[HolderKey(holder: ObjectIdentifier(holder), form: form.identity)] = nil
    }

    func didSave() {
        guard !notesReads else { return }
        origins = [:]
        unfiled = []
    }

    private func file() {
        guard !unfiled.isEmpty else { return }
        if origins.isEmpty { origins.reserveCapacity(unfiled.count) }
        for (holder, origin) in unfiled {
            origins[HolderKey(holder: holder, form: origin.home.form)] = origin
        }
        unfiled.removeAll(keepingCapacity: true)
    }

    private func prune() {
        weakModels = weakModels.filter { $0.value.holder != nil }
        origins = origins.filter { weakModels[$0.key] != nil }
        pruningCount = 2 * weakModels.count + 64
    }
}

/// Names a holder as one form's. A model can hold its own position in several.
struct HolderKey: Hashable {
    let holder: ObjectIdentifier
    let form: ObjectIdentifier
}
