/// What a store is known to do. The defaults promise nothing, as is right for Apple's.
package struct StoreTraits {
    /// Whether `willSave` and `didSave` are posted.
    package var postsSaveNotifications: Bool = false
    /// Whether a rollback, and another context's save, reach loaded models and their arrays.
    package var keepsModelsCurrent: Bool = false
    /// Whether `delete` marks only the model itself, and leaves its cascade to the save.
    package var cascadesAtSave: Bool = false
    /// Whether Observation hears of every change: of `isDeleted`, and of both ends of a relationship.
    package var announcesEveryChange: Bool = false

    package init() {}
}

/// What a model context may offer beyond Apple's API. Portable code asks with `as?`, and works without it.
package protocol ContextServices: AnyObject {
    var traits: StoreTraits { get }
    /// Whether `deletedModelsArray` has any, in O(1).
    var hasDeletions: Bool { get }
    /// A quicker way through the unsaved changes than `insertedModelsArray` and `changedModelsArray`.
    var unsavedChanges: (any UnsavedChanges)? { get }

    /// Whether a saved model that has no context has lost its row, and not only its context. `nil` if that is unknown.
    static func wasRemoved(_ model: AnyObject) -> Bool?

    /// Whether a key path is known to lead to a stored property, which a predicate can use.
    func isStored(_ keyPath: AnyKeyPath, in type: Any.Type) -> Bool
    /// Says that each device draws an attribute's values for itself, so that they do not tell one model from another.
    func noteDrawnValues(at keyPath: AnyKeyPath, in type: Any.Type)
    /// Hands back an error that could not be thrown, for the next fetch or save to throw.
    func deferError(_ error: any Error)
    /// Calls `body` when the context is released.
    func whenReleased(_ body: @escaping () -> Void)
    /// Calls `body` whenever a save throws after its `willSave`. What it changes joins the last undo step.
    func afterEachFailedSave(_ body: @escaping () -> Void)
    /// Calls `body` with each model that `delete(_:)` is about to mark, or returns false if it cannot.
    func beforeEachDeletion(_ body: @escaping (AnyObject) -> Void) -> Bool
    /// Says that a model may be deleted at the save. Its cascade will then take only what it reaches now.
    func noteComingDeletion(of model: AnyObject)
    /// Runs `body`, whose fetches also find the models that only the cascade of an unsaved deletion reaches.
    func fetchingCascadedModels<Result>(_ body: () throws -> Result) rethrows -> Result
    /// Runs `body`, and tells observers of its changes only when it has ended.
    func withDeferredCallbacks(_ body: () -> Void)
    /// The same, and its changes are undone together, even where the undo manager has no group open.
    func asOneEdit(_ body: () -> Void)
    /// Runs `body` so that all that it reads of a model's store is from one moment.
    func atOneMoment(inStoreOf model: AnyObject, _ body: () -> Void)
    /// Returns a watch on some properties of a model type, or `nil` if the context cannot report their every change.
    func makeWatch(on keyPaths: [AnyKeyPath], of type: Any.Type) -> (any ModelWatch)?
    /// The same for all the models of a type, new ones too. It also says which have changed.
    func makeChangeLog(on keyPaths: [AnyKeyPath], of type: Any.Type) -> (any ChangeLog)?
}

/// Lists the models of one type that were inserted or deleted, or had one of some properties changed, by any means.
package protocol ChangeLog: AnyObject {
    /// Whether there are any, or what the unsaved deletions reach may have changed. Observation counts asking as a read.
    var hasChanged: Bool { get }

    /// Returns the models, and perhaps some more, and forgets them. `nil` means that any model may have changed.
    func take() -> [AnyObject]?
}

/// Says whether any of some models has been deleted, or has had one of some properties changed, by any means.
package protocol ModelWatch: AnyObject {
    /// Whether that may have happened since ``reset()``. Observation counts asking as a read of all that is watched.
    var hasChanged: Bool { get }
    /// Whether some view may depend on the watch.
    var isObserved: Bool { get }
    /// While this is true, the context's own changes are told to Observation but do not count for ``hasChanged``.
    var isPaused: Bool { get set }

    func add(_ model: AnyObject)
    func remove(_ model: AnyObject)
    func reset()
    /// Ends the watch. A context has room for only a few dozen.
    func end()
}
