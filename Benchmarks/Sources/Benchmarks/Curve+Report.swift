import Foundation

extension Curve {
    static let header: String =
        "| Work | Form | 1,000 rows | 10,000 | 100,000 | 1,000,000 | Ratio | Target | Met |\n|---|---|--:|--:|--:|--:|--:|--:|---|"

    var row: String {
        let ratio: Double = seconds[seconds.count - 1] / seconds[0]
        let verdict: [String] = [
            String(format: "%.2f", ratio), String(format: "≤ %.3g", limit), ratio <= limit ? "yes" : "**no**",
        ]
        return "| "
            + ([work, form] + seconds.map(Comparison.Unit.seconds.text) + verdict).joined(separator: " | ")
            + " |"
    }

    /// Draws time against length, with both axes logarithmic. The direct form's lines are dashed.
    static func chart(_ curves: [Curve]) -> String {
        let colors: [String] = [
            "#4a7fb5", "#c8553d", "#3d8f5a", "#8a5fb5", "#777777", "#b58a2a", "#2a9db5", "#b54a8a",
        ]
        let works: [String] = curves.reduce(into: []) { if !$0.contains($1.work) { $0.append($1.work) } }
        func x(_ size: Int) -> Int { 80 + 150 * size }
        func y(_ seconds: Double) -> Int { Int(360 - 62 * (log10(seconds) + 7)) }
        var lines: [String] = [
            #"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="410" font-family="sans-serif" font-size="13">"#,
            #"<rect width="760" height="410" fill="white"/>"#,
            #"<text x="12" y="22" font-weight="bold">The time of one call, by the list's length. Solid is linked, dashed is direct.</text>"#,
        ]
        for seconds in [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2] {
            lines += [
                ##"<path d="M\##(x(0)) \##(y(seconds))H\##(x(3))" stroke="#dddddd"/>"##,
                #"<text x="\#(x(0) - 8)" y="\#(y(seconds) + 4)" text-anchor="end">\#(Comparison.Unit.seconds.text(seconds))</text>"#,
            ]
        }
        for (size, name) in ["1,000 rows", "10,000", "100,000", "1,000,000"].enumerated() {
            lines.append(#"<text x="\#(x(size))" y="398" text-anchor="middle">\#(name)</text>"#)
        }
        for (index, work) in works.enumerated() {
            let color: String = colors[index % colors.count]
            lines.append(#"<text x="560" y="\#(70 + 22 * index)" fill="\#(color)">\#(work)</text>"#)
            for curve in curves where curve.work == work {
                let points: String = curve.seconds.enumerated().map { "\(x($0)),\(y($1))" }.joined(
                    separator: " ")
                let dashes: String = curve.form == "direct" ? #" stroke-dasharray="5 4""# : ""
                lines.append(
                    #"<polyline points="\#(points)" fill="none" stroke="\#(color)" stroke-width="2"\#(dashes)/>"#
                )
            }
        }
        return (lines + ["</svg>\n"]).joined(separator: "\n")
    }
}
