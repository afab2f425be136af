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

/// Draws the comparisons with raw SQLite as bars, each with a mark at its target.
func chart(_ comparisons: [Comparison]) -> String {
    let left: Double = 400
    let scale: Double = 300 / max(5, comparisons.map(\.ratio).max() ?? 0)
    let height: Int = 50 + 26 * comparisons.count
    var lines: [String] = [
        #"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="\#(height)" font-family="sans-serif" font-size="13">"#,
        #"<rect width="760" height="\#(height)" fill="white"/>"#,
        #"<text x="12" y="22" font-weight="bold">Time as a multiple of raw SQLite's. Shorter is better; the mark is the target.</text>"#,
    ]
    for (offset, comparison) in comparisons.enumerated() {
        let top: Int = 40 + 26 * offset
        lines += [
            #"<text x="\#(Int(left) - 8)" y="\#(top + 13)" text-anchor="end">\#(comparison.workload.filter { $0 != "`" })</text>"#,
            ##"<rect x="\##(Int(left))" y="\##(top)" width="\##(Int(scale * comparison.ratio))" height="18" fill="#4a7fb5"/>"##,
            #"<rect x="\#(Int(left + scale * (comparison.limit ?? 0)))" y="\#(top - 2)" width="2" height="22"/>"#,
            #"<text x="\#(Int(left) + 6)" y="\#(top + 13)" fill="white">\#(String(format: "%.1f", comparison.ratio))×</text>"#,
        ]
    }
    return (lines + ["</svg>\n"]).joined(separator: "\n")
}
