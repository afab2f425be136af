/// What a model context may offer beyond Apple's API. Portable code asks with `as?`, and works without it.
package protocol ContextServices: AnyObject {
    /// Whether `willSave` and `didSave` are posted.
    var postsSaveNotifications: Bool { get }
    /// Whether following a to-one of many models loads its targets together, with no prefetching.
    var loadsRelationshipsInBatches: Bool { get }

    /// Hands back an error that could not be thrown, for the next fetch or save to throw.
    func deferError(_ error: any Error)
    /// Calls `body` when the context is released.
    func whenReleased(_ body: @escaping () -> Void)
    /// Runs `body`, and tells observers of its changes only when it has ended.
    func withDeferredCallbacks(_ body: () -> Void)
    /// Runs `body` so that all that it reads of a model's store is from one moment.
    func atOneMoment(inStoreOf model: AnyObject, _ body: () -> Void)
    /// Returns a watch on some properties of a model type, or `nil` if the context cannot report their every change.
    func makeWatch(on keyPaths: [AnyKeyPath], of type: Any.Type) -> (any ModelWatch)?
}

/// Says whether any of some models has been deleted, or has had one of some properties changed, by any means.
package protocol ModelWatch: AnyObject {
    /// Whether that may have happened since ``reset()``. Observation counts asking as a read of all that is watched.
    var hasChanged: Bool { get }
    /// While this is true, changes are told to Observation but do not count for ``hasChanged``.
    var isPaused: Bool { get set }

    func add(_ model: AnyObject)
    func remove(_ model: AnyObject)
    func reset()
    /// Ends the watch. A context has room for only a few dozen.
    func end()
}
