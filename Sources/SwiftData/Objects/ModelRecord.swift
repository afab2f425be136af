import RowStore

/// What the runtime knows about one model, apart from its attributes. The model owns it.
///
/// Every read of a model goes through its unchecked properties. No access to one lasts while other code runs.
///
/// Loading many models mostly waits for memory, so a record is small, and starts with what every read needs.
public final class _ModelRecord {
    /// What most records never have.
    private final class Extras {
        @exclusivity(unchecked) var observers: ModelObservers?
        var mergedInto: AnyObject?
        var refreshed: PropertyMask = []
        var unnamedParts: UnnamedParts?
        var laterLinks: [Link] = []
        var laterChanges: Set<Int>?
    }

    @exclusivity(unchecked) private(set) var workspace: Workspace?
    /// The properties that something else has changed in the store.
    @exclusivity(unchecked) var stale: PropertyMask = []
    @exclusivity(unchecked) private var extras: Extras?
    @exclusivity(unchecked) private(set) var life: Life = .new
    @exclusivity(unchecked) var fault: Fault = .loaded
    /// Whether ``Node/prepare()`` has yet to run.
    @exclusivity(unchecked) private(set) var isUnprepared: Bool
    /// The model's place among those that the collector is examining.
    var collectorOffset: Int32 = 0
    /// Classes are never released. In a context it is the description that the schema has.
    @exclusivity(unchecked) private(set) unowned(unsafe) var modelClass: _ModelClass
    @exclusivity(unchecked) private var firstLink = Link()
    @exclusivity(unchecked) private var secondLink = Link()
    /// A bit for each of the workspace's watches that has the model.
    @exclusivity(unchecked) var watchBits: UInt64 = 0
    /// The row's identifier once saved. Before that a temporary one, or 0 if none was asked for.
    @exclusivity(unchecked) var key: Int64 = 0
    /// The store that the model was saved in. It outlasts a deletion, so that the identifier does.
    @exclusivity(unchecked) var origin: StoreIdentity?
    /// The rows that were loaded together with this one.
    @exclusivity(unchecked) var batch: LoadBatch?
    @exclusivity(unchecked) private var firstChanges: UInt64 = 0
    /// The row that the save under way gives an inserted model.
    @exclusivity(unchecked) var reservedRow: Int64 = 0

    public init(_ modelClass: borrowing _ModelClass) {
        self.modelClass = copy modelClass
        isUnprepared = modelClass.mayInherit
    }

    deinit {
        if let observers, life.isSaved {
            workspace?.observerRegistry.remove(observers, of: modelClass, row: key)
        }
        if holdsObjects { Callbacks.deferring { removeLinks() } }
    }

    /// The properties of a saved model that were set since.
    var changed: PropertySet {
        get { PropertySet(low: firstChanges, high: extras?.laterChanges) }
        set {
            firstChanges = newValue.low
            (newValue.high == nil ? extras : neededExtras())?.laterChanges = newValue.high
        }
    }

    /// The model that already stood for the row that this one's insert updated.
    var mergedInto: AnyObject? {
        get { extras?.mergedInto }
        set { neededExtras().mergedInto = newValue }
    }

    /// The attributes that have taken a value which something else saved. Only a context with a journal keeps track.
    var refreshed: PropertyMask {
        get { extras?.refreshed ?? [] }
        set { neededExtras().refreshed = newValue }
    }

    /// What the deleted row had beyond the model. Only a context with a journal keeps it.
    var unnamedParts: UnnamedParts? {
        get { extras?.unnamedParts }
        set { (newValue == nil ? extras : neededExtras())?.unnamedParts = newValue }
    }

    /// Whether an undo has brought the model back after its deletion was saved. The next save gives it its old row.
    var isRestored: Bool { origin != nil && (life == .inserted || life == .insertedAndDeleted) }

    /// Made at the first read that may be tracked, since the model has no observers before that.
    var observers: ModelObservers? { extras?.observers }

    /// Whether any link has an object.
    var holdsObjects: Bool {
        firstLink.object != nil || secondLink.object != nil
            || extras?.laterLinks.contains { $0.object != nil } == true
    }

    /// The row's identifier, or 0 if there is no row.
    var rowID: Int64 { life.isSaved ? key : 0 }

    /// Whether the model stands for its own row, and nothing else has changed or deleted that.
    @usableFromInline var isCurrent: Bool {
        stale.isEmpty && !life.isGone && mergedInto == nil && !hasWaitingCommits
    }

    var imitation: Imitation { workspace?.imitation ?? .ofEnvironment }

    /// Whether the model counts as updated, though it may also be deleted.
    var isListedAsChanged: Bool {
        guard imitation.contains(.unlistedToManyChanges) else { return !changed.isEmpty }
        return modelClass.columnProperties.contains { changed.contains($0.index) }
    }

    var hasWaitingCommits: Bool { borrowedWorkspace?.with(\.hasWaitingCommits) ?? false }

    /// Every read asks the workspace two questions, and this way spares a retain.
    @inline(__always)
    private var borrowedWorkspace: Borrowed<Workspace>? { workspace.map { Borrowed($0) } }

    /// Takes a description that has the model's own class.
    func adopt(_ modelClass: _ModelClass) {
        self.modelClass = modelClass
        isUnprepared = false
    }

    func become(_ next: Life) {
        assert(life.canBecome(next), "A model cannot go from \(life) to \(next).")
        life = next
    }

    /// Moves the model into a context, or out of one.
    func become(_ next: Life, in workspace: Workspace?) {
        assert((workspace == nil) == [.new, .removed, .placeholder].contains(next))
        become(next)
        self.workspace = workspace
    }

    /// A link, by ``RelationshipProperty/linkIndex``.
    @inline(__always)
    func link(at index: Int) -> Link {
        if index == 0 { return firstLink }
        if index == 1 { return secondLink }
        guard let extras, index - 2 < extras.laterLinks.count else { return Link() }
        return extras.laterLinks[index - 2]
    }

    func setLink(_ link: consuming Link, at index: Int) {
        var old: Link =
            switch index {
            case 0: exchange(&firstLink, with: link)
            case 1: exchange(&secondLink, with: link)
            default: exchangeLaterLink(link, at: index - 2)
            }
        Callbacks.release(old.object.take())
    }

    /// For a model that is being made from a row.
    @inline(__always)
    func setFirstTarget(_ rowID: Int64, at index: Int) {
        switch index {
        case 0: firstLink.rowID = rowID
        case 1: secondLink.rowID = rowID
        default: setLink(Link(rowID: rowID), at: index)
        }
    }

    func removeLinks() {
        for relationship in modelClass.relationships { setLink(Link(), at: relationship.linkIndex) }
    }

    @usableFromInline
    func willRead(_ model: AnyObject, _ index: Int) {
        if isUnprepared { Node(model: model, record: self).prepare() }
        // Observers come first, so that a commit is either in the inbox below or published to them.
        if observers != nil || borrowedWorkspace?.with({ $0.probe.hasSeenTracking }) ?? true {
            observeRead(index)
        }
        if fault != .loaded && index != PropertyMask.deletionIndex {
            Node(model: model, record: self).fireFault(for: modelClass[index])
        }
        if !stale.isEmpty || hasWaitingCommits {
            Node(model: model, record: self).attempt { try $0.freshen() }
        }
    }

    @usableFromInline
    func readIsDeleted(_ model: AnyObject) -> Bool {
        willRead(model, PropertyMask.deletionIndex)
        return life.readsAsDeleted
    }

    /// Tells observers of a change that is about to be made, or if they must wait, once it has been.
    @usableFromInline
    func willSet(_ index: Int) {
        if fault == .unloaded { fault = .loaded }
        guard let observers else { return }
        if Callbacks.areDeferred {
            Callbacks.post(ChangeNotice(self, PropertyMask(index: index)))
        } else {
            observers.willSet(index)
        }
    }

    @usableFromInline
    func willSetAttribute(of model: AnyObject, _ index: Int) {
        if isUnprepared { Node(model: model, record: self).prepare() }
        willSet(index)
        guard borrowedWorkspace?.with({ $0.journal != nil }) == true, modelClass[index].isStored,
            mergedInto == nil
        else {
            return
        }
        workspace?.journal?.willSet(
            unsafeDowncast(modelClass[index], to: AttributeProperty.self),
            of: Node(model: model, record: self))
    }

    func didSet(_ index: Int) {
        if let observers, !Callbacks.areDeferred { observers.didSet(index) }
    }

    @usableFromInline
    func didSetAttribute(of model: AnyObject, _ index: Int) {
        if borrowedWorkspace != nil && modelClass[index].isStored {
            let node = Node(model: model, record: self)
            if mergedInto == nil && borrowedWorkspace?.with({ $0.journal == nil }) == true {
                node.markChanged(index)
            } else {
                passOnEdit(of: unsafeDowncast(modelClass[index], to: AttributeProperty.self), node)
            }
        }
        didSet(index)
    }

    /// Tells observers and watches of a change that no setter made.
    func announce(_ mask: PropertyMask) {
        if watchBits != 0 { workspace?.watches.noteChange(of: self, mask) }
        guard observers != nil else { return }
        let isDeletionHidden: Bool = workspace?.imitation.contains(.unobservedDeletion) ?? false
        Callbacks.post(ChangeNotice(self, isDeletionHidden ? mask.subtracting(.deletion) : mask))
    }

    /// The value of an attribute whose slot is empty: it is in a file, or could not be loaded.
    @usableFromInline
    func missingAttribute<Value>(of model: AnyObject, _ index: Int) -> Value {
        let attribute: AttributeProperty = unsafeDowncast(
            modelClass[index], to: AttributeProperty.self)
        if attribute.isExternal, let workspace, life.isSaved {
            if life.awaitsDeletion && workspace.imitation.contains(.trappingFaults) {
                Imitation.trapReadingDeleted(attribute)
            }
            Node(model: model, record: self).attempt {
                try workspace.loader.loadExternal(attribute, of: $0, in: workspace)
            }
            if let value = attribute.value(in: model).flatMap({ $0 as? Value }) { return value }
        }
        guard origin != nil || life.isGone, let value = attribute.placeholder.flatMap({ $0 as? Value }) else {
            preconditionFailure(
                "\(attribute.path) has no value: it was read before it was set, or its model is gone.")
        }
        return value
    }

    /// Gives an attribute's new value to an alias's original, or else to the journal.
    private func passOnEdit(of attribute: AttributeProperty, _ node: Node) {
        guard mergedInto != nil else {
            node.markChanged(attribute.index)
            workspace?.journal?.didSet(attribute, of: node)
            return
        }
        node.attempt { try attribute.stored(in: $0.model).map { try node.canonical.set(attribute, to: $0) } }
    }

    private func neededExtras() -> Extras {
        if let extras { return extras }
        let new = Extras()
        extras = new
        return new
    }

    /// Returns the link that was there.
    private func exchangeLaterLink(_ link: Link, at offset: Int) -> Link {
        guard link.rowID != 0 || link.object != nil || offset < extras?.laterLinks.count ?? 0 else {
            return link
        }
        let extras: Extras = neededExtras()
        while extras.laterLinks.count <= offset { extras.laterLinks.append(Link()) }
        return exchange(&extras.laterLinks[offset], with: link)
    }

    private func observeRead(_ index: Int) {
        workspace?.observedReadCount += 1
        guard index != PropertyMask.deletionIndex || !imitation.contains(.unobservedDeletion) else { return }
        if observers == nil {
            neededExtras().observers = ModelObservers()
            if life.isSaved { workspace?.observerRegistry.add(self) }
        }
        observers?.access(index)
    }
}

/// Rows that were loaded together. Following a to-one of two of them loads it for all, in one statement.
final class LoadBatch {
    var rowIDs: [Int64] = []
    var followed = PropertySet()
    var loaded = PropertySet()
}
