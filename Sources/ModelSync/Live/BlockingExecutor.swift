import Dispatch

/// Runs tasks on Dispatch's threads, so that waiting for a disk or for another process's lock holds up none of the
/// cooperative pool's.
final class BlockingExecutor: TaskExecutor {
    static let shared = BlockingExecutor()

    private let queue = DispatchQueue(label: "ModelSync", attributes: .concurrent)

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        queue.async { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}
