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
        private let address: ObjectIdentifier

        init(_ list: ListReference) {
            form = list.key.form
            identifier = list.form.owned?.identifier(ofOwner: list.owner)
            address = ObjectIdentifier(list.owner)
        }

        /// An identifier changes at the first save, and an address can be used again.
        func isSame(as other: Home) -> Bool {
            identifier?.wasSaved == true ? identifier == other.identifier : address == other.address
        }
    }

    struct Origin {
        let order: Int64
        let text: String?
        let home: Home

        func hasKey(of row: Row) -> Bool { order == row.order && text == row.text }
    }

    /// Without this, an origin could outlive its model and pass to another at the same address.
    private struct Witness {
        weak var holder: AnyObject?
        weak var item: AnyObject?
    }

    private static var unfiledLimit: Int { 1 << 16 }

    /// Whether every row that is read is noted, for as long as its model lives. If not, only the unsaved writes are.
    let notesReads: Bool
    private var origins: [HolderKey: Origin] = [:]
    private var witnesses: [HolderKey: Witness] = [:]
    /// The latest writes. Most are saved before anything asks about them.
    private var unfiled: [(holder: ObjectIdentifier, origin: Origin)] = []
    private var pruningCount: Int = 64

    init(notesReads: Bool) {
        self.notesReads = notesReads
    }

    func note(_ row: borrowing Row, at home: Home) {
        let origin = Origin(order: row.order, text: row.text, home: home)
        guard notesReads else {
            unfiled.append((row.holderID, origin))
            if unfiled.count >= Self.unfiledLimit { file() }
            return
        }
        if witnesses.count >= pruningCount { prune() }
        let key = HolderKey(holder: row.holderID, form: home.form)
        origins[key] = origin
        witnesses[key] = Witness(holder: row.holder, item: row.separateItem)
    }

    func origin(of holder: AnyObject, in form: any ListForm) -> Origin? {
        file()
        let key = HolderKey(holder: ObjectIdentifier(holder), form: form.identity)
        return !notesReads || witnesses[key]?.holder === holder ? origins[key] : nil
    }

    /// The item that an entry had when it last showed, if that model still exists.
    func lastItem(of entry: AnyObject, in form: any ListForm) -> AnyObject? {
        witnesses[HolderKey(holder: ObjectIdentifier(entry), form: form.identity)].flatMap {
            $0.holder === entry ? $0.item : nil
        }
    }

    /// Whether a list has read or written a holder, which is therefore loaded. It needs ``notesReads``.
    func hasSeen(_ holder: AnyObject, in form: any ListForm) -> Bool {
        witnesses[HolderKey(holder: ObjectIdentifier(holder), form: form.identity)]?.holder === holder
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
        for (holder, origin) in unfiled {
            origins[HolderKey(holder: holder, form: origin.home.form)] = origin
        }
        unfiled.removeAll(keepingCapacity: true)
    }

    private func prune() {
        witnesses = witnesses.filter { $0.value.holder != nil }
        origins = origins.filter { witnesses[$0.key] != nil }
        pruningCount = 2 * witnesses.count + 64
    }
}

/// Names a holder as one form's. A model can hold its own position in several.
struct HolderKey: Hashable {
    let holder: ObjectIdentifier
    let form: ObjectIdentifier
}
