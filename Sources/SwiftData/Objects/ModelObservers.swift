import Observation

/// Observation of one model. Properties are known by index, so any thread can report a change
/// without touching the model.
final class ModelObservers: Sendable {
    private struct Subject: Observable {
        subscript(bit: Int) -> Int { bit }
    }

    private static let keyPaths: [any KeyPath<Subject, Int> & Sendable] = (0..<64).map { \Subject[$0] }

    private let registrar = ObservationRegistrar()

    func access(_ index: Int) {
        registrar.access(Subject(), keyPath: Self.keyPaths[PropertyMask.bit(for: index)])
    }

    func willSet(_ index: Int) {
        registrar.willSet(Subject(), keyPath: Self.keyPaths[PropertyMask.bit(for: index)])
    }

    func didSet(_ index: Int) {
        registrar.didSet(Subject(), keyPath: Self.keyPaths[PropertyMask.bit(for: index)])
    }
}

/// A change to report through ``Callbacks``, since observers are the user's code.
struct ChangeNotice: Sendable {
    private let observers: ModelObservers
    private let mask: PropertyMask

    /// Returns `nil` if nothing can be observing the model.
    init?(_ record: _ModelRecord, _ mask: PropertyMask) {
        guard let observers = record.observers, !mask.isEmpty else { return nil }
        self.init(observers, mask.intersection(record.modelClass.observedMask))
    }

    init(_ observers: ModelObservers, _ mask: PropertyMask) {
        self.observers = observers
        self.mask = mask
    }

    func post() {
        for bit in 0..<64 where mask.rawValue >> UInt64(bit) & 1 == 1 {
            let index: Int = bit > PropertyMask.lastIndex ? PropertyMask.deletionIndex : bit
            observers.willSet(index)
            observers.didSet(index)
        }
    }
}
