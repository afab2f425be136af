import Foundation
import StoreContract
import SwiftData

/// All that the lists of one context remember. Use it where its context is used.
final class ListSession {
    /// Apple's contexts have no place to keep a value, so this table is the way from one to its session.
    private static let byContext: WeakTable<ModelContext, ListSession> = WeakTable(
        isToldOfReleases: (ModelContext.self as Any.Type) is any ContextServices.Type)

    /// Every call reaches the session through its context, which is therefore alive.
    unowned let context: ModelContext
    /// The context again, if it offers more than Apple's API.
    private(set) unowned var services: (any ContextServices)?
    /// What the store is known to do. Nothing is assumed of Apple's.
    let traits: StoreTraits
    let memory: PositionMemory
    let orders: KeptOrders = KeptOrders()
    let detached: DetachedEntries = DetachedEntries()
    let spared: SparedItems = SparedItems()
    let pages: PageMemory = PageMemory()
    private(set) lazy var graph: ModelGraph = ModelGraph(context.container.schema)
    /// Whether the edit under way has changed anything.
    var hasWritten: Bool = false
    /// From `willSave` to `didSave`. On Apple's store it outlasts a save that fails, which only makes deletions early.
    private var isSaving: Bool = false
    private var hasSeenSave: Bool = false
    private var editDepth: Int = 0

    private init(_ context: ModelContext) {
        let services: (any ContextServices)? = (context as AnyObject) as? any ContextServices
        self.context = context
        self.services = services
        traits = services?.traits ?? StoreTraits()
        memory = PositionMemory.of(context.container)
        services?.whenReleased { [key = ObjectIdentifier(context)] in Self.byContext.removeValue(forKey: key)
        }
        services?.afterEachFailedSave { [weak self] in self?.didFailToSave() }
    }

    static func of(_ context: ModelContext) -> ListSession {
        byContext.value(for: context) { ListSession(context) }
    }

    var hearsOfSaves: Bool { hasSeenSave || traits.postsSaveNotifications }

    /// Runs one edit of a list.
    ///
    /// Where no `willSave` comes, the entries that earlier edits detached are deleted now. So are this edit's if
    /// `willSave` has already come, as it has for an observer that was called after ours, or if there is an undo
    /// manager, so that their deletion is in the edit's own step.
    func edit(_ body: () -> Void) {
        guard editDepth == 0 else { return body() }
        if let services { services.asOneEdit { run(body) } } else { run(body) }
    }

    func wantsPrefetch(of count: Int, _ list: ListReference) -> Bool {
        !traits.loadsRelationshipsInBatches && count >= KeptOrders.leastCount && !orders.has(list)
    }

    private func run(_ edit: () -> Void) {
        let earlier: Int = detached.waitingCount
        (editDepth, hasWritten) = (1, false)
        defer { editDepth = 0 }
        edit()
        if detached.waitingCount > 0 && context.undoManager != nil { detached.deleteFirst(.max, in: self) }
        guard hasWritten else { return }
        if isSaving || !hearsOfSaves { detached.deleteFirst(isSaving ? .max : earlier, in: self) }
        pages.noteEdit()
    }

    private func deferringCallbacks(_ body: () -> Void) {
        if let services { services.withDeferredCallbacks(body) } else { body() }
    }

    func willSave() {
        (isSaving, hasSeenSave) = (true, true)
        deferringCallbacks {
            spared.forgetAll()
            detached.deleteFirst(.max, in: self)
            CascadeGuard(session: self).spareListedItems()
            // Sparing an item takes back the deletion of its entries.
            detached.deleteFirst(.max, in: self)
        }
    }

    private func didFailToSave() {
        isSaving = false
        deferringCallbacks { spared.putBack(in: self) }
    }

    func didSave() {
        isSaving = false
        detached.forgetSettled()
        spared.forgetAll()
        pages.noteEdit()
    }
}
