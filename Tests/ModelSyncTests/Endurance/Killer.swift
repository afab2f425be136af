import Foundation
import OrderingCore
import Testing
import WorkerSupport

/// Kills workers at random moments of their job, and counts where the kills land.
///
/// The first worker is left to finish, and the time that it takes is the window from which delays are drawn. The
/// window shrinks when a worker finishes first, and grows when it does not, so it covers the job at any speed.
struct Killer {
    private static let phases: Set = [
        "saving", "editing", "migrating", "attaching", "syncing", "closing", "done",
    ]

    private(set) var kills = 0
    /// By the phase that the worker was in, and what was found afterwards.
    private(set) var landings: [String: Int] = [:]
    private var random: SplitMix64
    private var window: Duration?

    /// `KILL_SEED` draws other delays, so that a long run can be made in batches.
    init(seed: UInt64) {
        let batch = ProcessInfo.processInfo.environment["KILL_SEED"].flatMap { UInt64($0) } ?? 0
        random = SplitMix64(seed: batch << 8 | seed)
    }

    var summary: String {
        landings.sorted { $0.key < $1.key }.map { "\($0.value) \($0.key)" }.joined(separator: "; ")
    }

    /// Returns the phases that the worker entered. It was too late if the last is "done".
    mutating func kill(_ worker: Worker) throws -> [String] {
        _ = try worker.awaitOutput()
        let start = ContinuousClock.now
        let phases =
            try window.map { try worker.kill(after: $0 * Double.random(in: 0...1, using: &random)) }
            ?? worker.finish()
        try #require(phases.allSatisfy(Self.phases.contains), "The worker failed: \(phases)")
        let isTooLate = phases.last == "done"
        try #require(isTooLate || worker.wasKilled(), "The worker crashed after \(phases)")
        window = window.map { $0 * (isTooLate ? 0.85 : 1.02) } ?? start.duration(to: .now)
        return phases
    }

    mutating func count(_ phases: [String], finding: String? = nil) {
        let isKill = phases.last != "done"
        let place = isKill ? [phases.last, finding].compactMap { $0 }.joined(separator: ", ") : "too late"
        landings[place, default: 0] += 1
        if isKill { kills += 1 }
    }

    func kills(while phase: String) -> Int {
        landings.filter { $0.key.hasPrefix(phase) }.values.reduce(0, +)
    }
}
