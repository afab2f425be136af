import Foundation
import SwiftData

struct WrongResult: Error, CustomStringConvertible {
    let what: String

    var description: String { "a check failed: \(what)" }
}

func check(_ condition: Bool, _ what: @autoclosure () -> String) throws {
    if !condition { throw WrongResult(what: what()) }
}

/// Runs some work, and returns its result with the seconds that it took.
func timed<Result>(_ work: () throws -> Result) rethrows -> (seconds: Double, result: Result) {
    let start: ContinuousClock.Instant = .now
    let result: Result = try work()
    return (start.duration(to: .now) / .seconds(1), result)
}

func median(_ values: [Double]) -> Double {
    values.sorted()[values.count / 2]
}

/// Runs two measurements in turn, so that both meet the same machine, and returns the pair with the median ratio.
func medianPair(runs: Int = 21, _ ours: () throws -> Double, _ baseline: () throws -> Double) rethrows -> (
    ours: Double, baseline: Double
) {
    let samples: [(Double, Double)] = try (0..<runs).map { _ in (try ours(), try baseline()) }
    return samples.sorted { $0.0 / $0.1 < $1.0 / $1.1 }[runs / 2]
}

/// A store file that is removed when this is released.
final class ScratchStore {
    private let folder: URL = FileManager.default.temporaryDirectory.appending(path: "bench-\(UUID())")
    private let schema: Schema

    var url: URL { folder.appending(path: "bench.store") }

    init(_ models: any PersistentModel.Type...) throws {
        schema = Schema(models)
        _ = try open()
    }

    deinit {
        try? FileManager.default.removeItem(at: folder)
    }

    func open() throws -> ModelContext {
        ModelContext(try ModelContainer(for: schema, configurations: ModelConfiguration(url: url)))
    }

    static func inMemory(_ model: any PersistentModel.Type) throws -> ModelContext {
        ModelContext(
            try ModelContainer(for: model, configurations: ModelConfiguration(isStoredInMemoryOnly: true)))
    }
}
