import Dispatch

/// Runs tasks on Dispatch's threads, so that waiting for a disk or for another process's lock holds up none of the
/// cooperative pool's.
final class BlockingExecutor: TaskExecutor {
    static let shared: BlockingExecutor = BlockingExecutor()

    private let queue: DispatchQueue = DispatchQueue(label: "ModelSync", attributes: .concurrent)

    func enqueue(_ job: consuming ExecutorJob) {
        let job: UnownedJob = UnownedJob(job)
        queue.async { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}
