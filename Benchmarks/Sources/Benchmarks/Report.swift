import Foundation

/// One workload beside its baseline.
struct Comparison {
    enum Unit {
        case seconds, bytes, count

        func text(_ value: Double) -> String {
            guard self != .count else { return String(format: "%.1f", value) }
            let scales: [(size: Double, name: String)] =
                self == .seconds
                ? [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
                : [(1e9, "GB"), (1e6, "MB"), (1, "bytes")]
            let scale: (size: Double, name: String) =
                scales.first { value >= 0.9995 * $0.size } ?? scales[scales.count - 1]
            return String(format: "%.3g ", value / scale.size) + scale.name
        }
    }

    let workload: String
    let values: (ours: Double, baseline: Double)
    let baseline: String
    /// The highest ratio that meets the target, if there is one.
    let limit: Double?
    var unit: Unit = .seconds

    var ratio: Double { values.ours / values.baseline }

    static let header: String =
        "| Workload | Measured | Baseline | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|"

    var row: String {
        let cells: [String] = [
            workload, unit.text(values.ours), "\(unit.text(values.baseline)), \(baseline)",
            String(format: "%.2f", ratio),
            limit.map { String(format: "≤ %.3g", $0) } ?? "none",
            limit.map { ratio <= $0 ? "yes" : "**no**" } ?? "",
        ]
        return "| " + cells.joined(separator: " | ") + " |"
    }
}
