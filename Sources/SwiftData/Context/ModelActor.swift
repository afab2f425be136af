import Dispatch

/// An actor that owns a context. Conform with ``ModelActor()``.
public protocol ModelActor: Actor {
    /// The container of the actor's context.
    nonisolated var modelContainer: ModelContainer { get }
    /// The executor that runs the actor's work and holds its context.
    nonisolated var modelExecutor: any ModelExecutor { get }
}

extension ModelActor {
    /// The executor that the actor runs on.
    public nonisolated var unownedExecutor: UnownedSerialExecutor {
        guard let executor = modelExecutor as? any SerialExecutor else {
            preconditionFailure("A model actor needs a SerialModelExecutor.")
        }
        return executor.asUnownedSerialExecutor()
    }

    /// The actor's context.
    public var modelContext: ModelContext { modelExecutor.modelContext }

    /// The model that has an identifier, or `nil` if there is none of that type.
    public subscript<T: PersistentModel>(id: PersistentIdentifier, as type: T.Type) -> T? {
        modelContext.existingNode(for: id)?.model as? T
    }
}

/// An executor that holds a context.
public protocol ModelExecutor: Executor {
    /// The context that the executor's jobs use.
    var modelContext: ModelContext { get }
}

/// A model executor that runs one job at a time.
public protocol SerialModelExecutor: ModelExecutor, SerialExecutor {}

/// Runs a model actor's jobs on a queue of its own, so that waiting for the disk blocks no other task.
public final class DefaultSerialModelExecutor: SerialModelExecutor, @unchecked Sendable {
    /// The context that the executor's jobs use.
    public let modelContext: ModelContext
    private let queue = DispatchQueue(label: "SwiftData.ModelExecutor")

    /// Creates an executor that takes over a context.
    public init(modelContext: ModelContext) {
        self.modelContext = modelContext
        modelContext.autosave.isOnModelActor = true
    }

    /// Schedules a job.
    public func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        queue.async {
            job.runSynchronously(on: self.asUnownedSerialExecutor())
            self.modelContext.undoManager?.endEvent()
            if !self.modelContext.workspace.imitation.contains(.noActorAutosave) {
                Autosave.run(self.modelContext)
            }
        }
    }

    /// Returns the executor in the form that the concurrency runtime uses.
    public func asUnownedSerialExecutor() -> UnownedSerialExecutor {
        UnownedSerialExecutor(ordinary: self)
    }
}
