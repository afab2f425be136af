/// A reference to an object that something else is known to keep alive. Using it costs no retain.
struct Borrowed<Object: AnyObject> {
    private let pointer: Unmanaged<Object>

    init(_ object: Object) {
        pointer = .passUnretained(object)
    }

    init(_ pointer: Unmanaged<Object>) {
        self.pointer = pointer
    }

    @inline(__always)
    func with<Result>(_ body: (Object) throws -> Result) rethrows -> Result {
        try pointer._withUnsafeGuaranteedRef(body)
    }
}
