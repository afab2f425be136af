/// The models in one to-many relationship.
///
/// Adding or removing one takes constant time, and does not need the others to be loaded.
final class ToManyLink {
    private static let smallCount: Int = 16

    @exclusivity(unchecked) private(set) var isLoaded: Bool
    /// Unsaved changes of a saved model's pairs, where no to-one on the other side records them.
    var pairChanges: [ObjectIdentifier: (model: AnyObject, isAdded: Bool)] = [:]

    /// Once loaded, the members and the leavers. Until then, models that may be members.
    @exclusivity(unchecked) private var models: [AnyObject] = []
    /// Removed models, which leave the array at the next read.
    @exclusivity(unchecked) private var leavers: Set<ObjectIdentifier> = []
    /// The same as `models`, once there are too many to search.
    @exclusivity(unchecked) private var modelSet: Set<ObjectIdentifier>?
    /// The typed array that the user sees. It is always a prefix of `models`.
    private var view: (any ArrayView)?
    /// The members that an edit in place was shown, while that edit lasts.
    private var loan: [AnyObject]?
    /// The workspace's count of missed changes when the members were loaded.
    var missedChangesAtLoad: Int = 0

    init(isLoaded: Bool) {
        self.isLoaded = isLoaded
    }

    var members: [AnyObject] {
        compact()
        return models
    }

    /// The members, and any other model that the link keeps alive, some perhaps twice.
    var heldModels: [AnyObject] { pairChanges.isEmpty ? members : members + pairChanges.values.map(\.model) }

    func load(_ members: [AnyObject]) {
        unload()
        Callbacks.release(all: models)
        models = members
        isLoaded = true
    }

    /// Makes the next read ask the store again. Unsaved changes are kept.
    func unload() {
        compact()
        isLoaded = false
        modelSet = nil
        view = nil
    }

    func contains(_ model: AnyObject) -> Bool {
        holds(model) && !leavers.contains(ObjectIdentifier(model))
    }

    func add(_ model: AnyObject) {
        // A leaver is still in the array, unless it was removed without being a member.
        if !leavers.isEmpty && leavers.remove(ObjectIdentifier(model)) != nil && holds(model) { return }
        modelSet?.insert(ObjectIdentifier(model))
        models.append(model)
    }

    func remove(_ model: AnyObject) {
        if isLoaded { leavers.insert(ObjectIdentifier(model)) }
    }

    /// Replaces a range of the members.
    func replace(_ range: Range<Int>, with new: [AnyObject]) {
        if modelSet != nil {
            modelSet?.subtract(models[range].lazy.map(ObjectIdentifier.init))
            modelSet?.formUnion(new.lazy.map(ObjectIdentifier.init))
        }
        view?.truncate(to: range.lowerBound)
        models.replaceSubrange(range, with: new)
    }

    func array<Model: AnyObject>(isLending: Bool) -> [Model] {
        compact()
        let view: TypedView<Model> = typedView()
        var array: [Model] = []
        swap(&array, &view.array)
        if array.isEmpty { array.reserveCapacity(models.count) }
        for index in array.count..<models.count {
            array.append(unsafeDowncast(models[index], to: Model.self))
        }
        if isLending { loan = models } else { view.array = array }
        return array
    }

    /// Keeps an array that holds exactly the members, for the next read.
    func keep<Model: AnyObject>(_ array: [Model]) {
        typedView().array = array
    }

    /// The array that an edit in place asks for, with what has joined or left since the edit began.
    func endLoan<Model: AnyObject>(returning edited: [Model]) -> [Model] {
        guard let shown = loan.take() else { return edited }
        let common: (prefix: Int, suffix: Int) = Introspection.commonEnds(of: members, shown)
        if common.prefix == shown.count && common.prefix == models.count { return edited }
        let before = Set<ObjectIdentifier>(shown.map(ObjectIdentifier.init))
        let now = Set<ObjectIdentifier>(models.map(ObjectIdentifier.init))
        Callbacks.release(all: shown)
        return edited.filter { now.contains(ObjectIdentifier($0)) || !before.contains(ObjectIdentifier($0)) }
            + models.filter { !before.contains(ObjectIdentifier($0)) }.map {
                unsafeDowncast($0, to: Model.self)
            }
    }

    func shuffle(with shuffler: Shuffler) {
        compact()
        view = nil
        shuffler.shuffle(&models)
    }

    func forgetPairChanges() {
        guard !pairChanges.isEmpty else { return }
        Callbacks.release(all: Array(pairChanges.values))
        pairChanges = [:]
    }

    /// Calls `body` once for each reference that the link holds and shares with nothing else.
    func forEachOwnReference(_ body: (AnyObject) -> Void) {
        compact()
        models.withUnsafeMutableBufferPointer { _ in }
        let viewed: Int = view?.unshare() ?? 0
        for (offset, model) in models.enumerated() {
            body(model)
            if offset < viewed { body(model) }
        }
        for change in pairChanges.values { body(change.model) }
    }

    private func typedView<Model: AnyObject>() -> TypedView<Model> {
        if let view { return unsafeDowncast(view, to: TypedView<Model>.self) }
        let new = TypedView<Model>()
        view = new
        return new
    }

    private func holds(_ model: AnyObject) -> Bool {
        if modelSet == nil && models.count > Self.smallCount {
            modelSet = Set(models.map(ObjectIdentifier.init))
        }
        return modelSet?.contains(ObjectIdentifier(model)) ?? models.contains { $0 === model }
    }

    private func compact() {
        guard let leaver = leavers.first else { return }
        assert(Callbacks.areDeferred)
        if leavers.count > 1 {
            view = nil
            Callbacks.release(all: models)
            models = models.filter { !leavers.contains(ObjectIdentifier($0)) }
        } else if let offset = models.lastIndex(where: { ObjectIdentifier($0) == leaver }) {
            view?.remove(at: offset)
            Callbacks.release(models.remove(at: offset))
        }
        modelSet?.subtract(leavers)
        leavers = []
    }
}

private protocol ArrayView: AnyObject {
    func truncate(to count: Int)
    func remove(at offset: Int)
    /// Stops sharing storage with arrays that the user holds, and returns the count.
    func unshare() -> Int
}

private final class TypedView<Model: AnyObject>: ArrayView {
    var array: [Model] = []

    func truncate(to count: Int) {
        if count < array.count { array = [] }
    }

    func remove(at offset: Int) {
        if offset < array.count { array.remove(at: offset) }
    }

    func unshare() -> Int {
        array.withUnsafeMutableBufferPointer { $0.count }
    }
}
