import Foundation

extension Curve {
    private static let panel: (width: Int, height: Int) = (220, 180)
    private static let panelsPerRow: Int = 4
    private static let colors: KeyValuePairs<String, String> = ["linked": "#4a7fb5", "direct": "#c8553d"]

    /// Draws time against length: a panel for each piece of work, with a line for each form.
    static func chart(_ curves: [Curve]) -> String {
        let works: [String] = curves.reduce(into: []) { if !$0.contains($1.work) { $0.append($1.work) } }
        let width: Int = panel.width * panelsPerRow + 12
        let height: Int = 40 + panel.height * ((works.count + panelsPerRow - 1) / panelsPerRow)
        let key: String = colors.map { #"<tspan fill="\#($1)">\#($0)</tspan>"# }.joined(separator: " and ")
        var lines: [String] = [
            #"<svg xmlns="http://www.w3.org/2000/svg" width="\#(width)" height="\#(height)" font-family="sans-serif" font-size="12">"#,
            #"<rect width="\#(width)" height="\#(height)" fill="white"/>"#,
            #"<text x="12" y="22" font-size="13" font-weight="bold">The time of one call, by the rows in the list, in the \#(key) forms</text>"#,
        ]
        for (index, work) in works.enumerated() {
            let x: Int = panel.width * (index % panelsPerRow)
            let y: Int = 40 + panel.height * (index / panelsPerRow)
            lines.append(#"<g transform="translate(\#(x) \#(y))">"#)
            lines += panel(work, curves.filter { $0.work == work }) + ["</g>"]
        }
        return (lines + ["</svg>\n"]).joined(separator: "\n")
    }

    /// The time axis starts at zero, so a cost that does not grow is a level line.
    private static func panel(_ work: String, _ curves: [Curve]) -> [String] {
        let longest: Double = curves.flatMap(\.seconds).max() ?? 1
        let decade: Double = pow(10, log10(longest).rounded(.down))
        let top: Double = decade * ([1.5, 2, 3, 4, 6, 8].first { $0 * decade >= longest } ?? 10)
        func x(_ size: Int) -> Int { 66 + 46 * size }
        func y(_ seconds: Double) -> Int { Int((140 - 110 * seconds / top).rounded()) }
        var lines: [String] = [#"<text x="12" y="14" font-weight="bold">\#(work)</text>"#]
        for seconds in [0, top / 2, top] {
            let label: String = seconds == 0 ? "0" : Comparison.Unit.seconds.text(seconds)
            lines += [
                ##"<path d="M\##(x(0)) \##(y(seconds))H\##(x(3))" stroke="#dddddd"/>"##,
                #"<text x="\#(x(0) - 8)" y="\#(y(seconds) + 4)" text-anchor="end">\#(label)</text>"#,
            ]
        }
        for (size, name) in ["1k", "10k", "100k", "1M"].enumerated() {
            lines.append(#"<text x="\#(x(size))" y="158" text-anchor="middle">\#(name)</text>"#)
        }
        for curve in curves {
            let points: String = curve.seconds.enumerated().map { "\(x($0)),\(y($1))" }.joined(separator: " ")
            let color: String = colors.first { $0.key == curve.form }?.value ?? "black"
            let dashes: String = curve.form == "direct" ? #" stroke-dasharray="5 4""# : ""
            lines.append(
                #"<polyline points="\#(points)" fill="none" stroke="\#(color)" stroke-width="2"\#(dashes)/>"#)
        }
        return lines
    }
}
