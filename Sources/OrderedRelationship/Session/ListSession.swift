import StoreContract
import SwiftData

/// All that the lists of one context remember. Use it where its context is used.
///
/// The macro describes its property once, as a ``ListForm``, and forwards to ``OrderedList``. Then
/// `playlist.$songs.insert(song, at: 2)` takes four steps:
///
/// 1. ``edit(_:_:)`` starts, and the song is looked up in this context, inserted, or has its deletion taken back.
/// 2. ``KeptOrders`` gives the list's ``ListOrder``, or ``PageLoader`` that of one page.
/// 3. ``ListEditor`` works out the gap, and ``Placer`` chooses a position in it.
/// 4. ``OrderWriter`` writes the position, relates the row to its owner, and updates the order.
///
/// Code can also bypass the list, as `context.delete(song)` and `step.recipe = recipe` do. ``willSave()`` puts the lists
/// right after that. Where the store posts no `willSave`, the end of each edit does what it can in its place.
final class ListSession {
    /// Stands for a session where holding the session, or its address, would not do.
    final class Token: Sendable {}

    /// Apple's contexts have no place to keep a value, so this table is the way from one to its session.
    private static let byContext = WeakTable<ModelContext, ListSession>(
        isToldOfReleases: (ModelContext.self as Any.Type) is any ContextServices.Type)

    /// Every call reaches the session through its context, which is therefore alive.
    unowned let context: ModelContext
    /// The context again, if it offers more than Apple's API.
    private(set) unowned var services: (any ContextServices)?
    /// What the store is known to do. Nothing is assumed of Apple's.
    let traits: StoreTraits
    let token = Token()
    let memory: PositionMemory
    let orders = KeptOrders()
    let pages = PageMemory()
    let signals = ListSignals()
    let shown = ShownArrays()
    let held = HeldRows()
    let detached = DetachedEntries()
    let itemless = ItemlessEntries()
    let newcomers = Newcomers()
    let origins: KeyOrigins
    let undoListener = UndoListener()
    private(set) lazy var graph = ModelGraph(context.container.schema)
    private(set) lazy var trackingTest = TrackingTest()
    /// The attributes that have ordered lists with no owner, by their key paths.
    var ownerlessColumns: [AnyKeyPath: OwnerlessColumn] = [:]
    /// The outlines that read the store, by the key paths of their parent and position.
    var outlines: [[AnyKeyPath]: AnyObject] = [:]
    /// Counts the undos and redos.
    var undoCount: Int = 0
    /// Whether the edit or the save under way has changed any list.
    var hasWritten: Bool = false
    /// Whether there has been an undo or a redo since the last save.
    var hasUndone: Bool = false
    /// Whether a view has read a list on the main actor, to which the context therefore belongs.
    var isDrawn: Bool = false
    /// From `willSave` to `didSave`. On Apple's store it outlasts a save that fails, which only makes deletions early.
    private var isSaving: Bool = false
    private var hasSeenSave: Bool = false
    private var isEditing: Bool = false
    private var savesUnannouncedChanges: Bool = false
    /// The tokens of the rows that the save under way inserts.
    private var savedTokens: [RowToken] = []
    /// What takes back the changes that were made for the save under way, oldest first.
    private var reversals: [(ListSession) -> Void] = []

    private init(_ context: ModelContext) {
        let services: (any ContextServices)? = (context as AnyObject) as? any ContextServices
        self.context = context
        self.services = services
        traits = services?.traits ?? StoreTraits()
        memory = PositionMemory.of(context.container)
        origins = KeyOrigins(notesReads: !traits.keepsModelsCurrent)
        _ContextObserver.start()
        guard let services else { return }
        services.whenReleased { [key = ObjectIdentifier(context)] in Self.byContext.removeValue(forKey: key) }
        services.afterEachFailedSave { [weak self] in self?.didFailToSave() }
        // The context keeps its session until it is released.
        held.isTold = services.beforeEachDeletion { [unowned self] model in
            CycleGuard(session: self).cutCycle(through: model)
            held.note(model)
        }
    }

    static func of(_ context: ModelContext) -> ListSession {
        byContext.value(for: context) { ListSession(context) }
    }

    /// Whether `willSave` is certain to come.
    var hearsOfSaves: Bool { hasSeenSave || traits.postsSaveNotifications }

    /// Whether it is at least meant to. Apple's store is reported to post it from iOS 18.
    var expectsWillSave: Bool {
        if services == nil, #available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *) { return true }
        return hearsOfSaves
    }

    /// Runs one edit of a list.
    ///
    /// Where no `willSave` comes, the entries that earlier edits detached are deleted now. So are this edit's if
    /// `willSave` has already come, as it has for an observer that was called after ours, or if there is an undo
    /// manager, so that their deletion is in the edit's own step.
    func edit(_ list: ListReference?, _ body: () -> Void) {
        if isEditing {
            body()
        } else if let services {
            services.asOneEdit { run(list, body) }
        } else {
            run(list, body)
        }
        if let list { releaseHeldRows(of: list) }
    }

    /// Has `reversal` called if the save under way fails. The next save then makes the change again.
    func ifSaveFails(_ reversal: @escaping (ListSession) -> Void) {
        reversals.append(reversal)
    }

    func willSave() {
        isSaving = true
        hasSeenSave = true
        hasWritten = false
        reversals = []
        undoListener.listen(to: context)
        savedTokens = RowToken.table.tokens(ofInsertionsIn: context)
        // A drag, or an edit of a field, leaves nothing to prepare.
        guard
            services?.unsavedChanges?.areOnlyToAttributes != true || detached.waitingCount > 0
                || !newcomers.isEmpty
        else { return }
        deferringCallbacks { held.passingOver(in: context) { prepareForSave() } }
        held.releaseAll(in: context)
        savesUnannouncedChanges = !traits.announcesEveryChange && (hasWritten || hasDeletions)
    }

    func didSave() {
        isSaving = false
        hasUndone = false
        reversals = []
        RowToken.table.lookForSaves(of: exchange(&savedTokens, with: []))
        held.forgetAll()
        detached.forgetSettled()
        itemless.forgetDeleted()
        newcomers.forgetSettled(in: self)
        origins.didSave()
        shown.didSave()
        signals.send(savesUnannouncedChanges ? .unannouncedChange : .anyEdit)
    }

    var hasDeletions: Bool { services?.hasDeletions ?? !context.deletedModelsArray.isEmpty }

    private func run(_ list: ListReference?, _ edit: () -> Void) {
        assert(!isEditing, "An edit inside another is part of that one.")
        let earlier: Int = detached.waitingCount
        isEditing = true
        hasWritten = false
        defer { isEditing = false }
        edit()
        if detached.waitingCount > 0 && context.undoManager != nil { detached.deleteFirst(.max, in: self) }
        guard hasWritten else { return }
        undoListener.listen(to: context)
        if isSaving || !hearsOfSaves {
            detached.deleteFirst(isSaving ? .max : earlier, in: self)
            if !expectsWillSave { standInForWillSave(after: list) }
        }
        let isAnnounced: Bool = traits.announcesEveryChange || list?.form.owned?.isIndexed == false
        signals.send(isAnnounced ? .anyEdit : .unannouncedChange)
    }

    /// The order matters. Cycles are cut and shared items spared before anything follows a cascade, and only the rows that
    /// survive are then given keys.
    private func prepareForSave() {
        itemless.restoreEntriesOfLiveItems(in: self)
        CycleGuard(session: self).cutCyclesOfDeletedModels()
        detached.deleteFirst(.max, in: self)
        CascadeGuard(session: self).spareListedItems()
        // Sparing an item takes back the deletion of its entries.
        detached.deleteFirst(.max, in: self)
        let changes = PendingChanges(in: self)
        Upserts(session: self).keepPlaces(among: changes)
        NewcomerKeying(session: self, changes: changes).run()
        guard hasDeletions else { return }
        let deleted: [any PersistentModel] = context.deletedModelsArray
        itemless.deleteEntries(of: deleted, in: self)
        guard !traits.keepsModelsCurrent else { return }
        LastContexts.note(context, for: deleted.filter { !graph.lists.forms(ofOwner: $0).isEmpty })
        if context.undoManager != nil { graph.load(cascadeFrom: deleted) }
    }

    /// Does at the end of an edit what a store with no `willSave` gives no other time for.
    private func standInForWillSave(after list: ListReference?) {
        itemless.deleteNoticed(in: self)
        if let list { Upserts(session: self).keepPlaces(in: list) }
        for list in newcomers.lists { NewcomerKeying.place(in: list, self) }
        for column in ownerlessColumns.values { column.placeNewcomers(PendingChanges(in: self), self) }
        newcomers.forgetSettled(in: self)
    }

    private func deferringCallbacks(_ body: () -> Void) {
        if let services { services.withDeferredCallbacks(body) } else { body() }
    }

    private func didFailToSave() {
        isSaving = false
        let due: [(ListSession) -> Void] = reversals.reversed()
        reversals = []
        deferringCallbacks { for reversal in due { reversal(self) } }
    }
}
