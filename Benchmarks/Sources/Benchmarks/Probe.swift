import Foundation

/// Runs a measurement in a fresh process: for its own peak of memory, or for its own environment.
enum Probe {
    /// Starts this program again with `--probe`, and returns the numbers that it prints.
    static func run(_ arguments: String..., imitating system: String = "") throws -> [Double] {
        let process = Process()
        let output = Pipe()
        process.executableURL = Bundle.main.executableURL
        process.arguments = ["--probe"] + arguments
        process.environment = ProcessInfo.processInfo.environment.merging(["SWIFTDATA_IMITATE": system]) {
            $1
        }
        process.standardOutput = output
        try process.run()
        return try JSONDecoder().decode(
            [Double].self, from: output.fileHandleForReading.readToEnd() ?? Data())
    }

    /// What the fresh process does.
    static func answer(_ job: String, _ argument: String) throws {
        let numbers: [Double] =
            switch job {
            case Playlist.form: try PhoneWorkloads<Playlist>.measure(count: Int(argument) ?? 0)
            case Recipe.form: try PhoneWorkloads<Recipe>.measure(count: Int(argument) ?? 0)
            case "outline": try OutlineWorkloads.measure()
            default: [try MemoryWorkloads.measure(job, URL(fileURLWithPath: argument))]
            }
        try FileHandle.standardOutput.write(contentsOf: JSONEncoder().encode(numbers))
    }
}
