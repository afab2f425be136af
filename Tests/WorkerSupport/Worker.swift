import Foundation

/// A running `StoreWorker` process.
public struct Worker {
    private let process = Process()
    private let input = Pipe()
    private let output = Pipe()

    /// Starts the process, and returns once it is about to do its job.
    public init(_ job: String, _ arguments: String...) throws {
        process.executableURL = URL(fileURLWithPath: CommandLine.arguments[0]).deletingLastPathComponent()
            .appending(path: "StoreWorker")
        process.arguments = [job] + arguments
        process.standardInput = input
        process.standardOutput = output
        try process.run()
        _ = try output.fileHandleForReading.read(upToCount: 1)
    }

    /// Waits for the process to end, and returns the lines that it printed.
    public func finish() throws -> [String] {
        try input.fileHandleForWriting.close()
        let data = try output.fileHandleForReading.readToEnd() ?? Data()
        try output.fileHandleForReading.close()
        return String(decoding: data, as: UTF8.self).split(separator: "\n").map(String.init)
    }

    /// Sends the process a line, and returns the line that it answers with.
    public func ask() throws -> String {
        try input.fileHandleForWriting.write(contentsOf: Data("\n".utf8))
        var line = Data()
        while let byte = try output.fileHandleForReading.read(upToCount: 1), byte != Data("\n".utf8),
            !byte.isEmpty
        {
            line += byte
        }
        return String(decoding: line, as: UTF8.self)
    }

    /// Waits until the process prints something more, and returns false if it ends first.
    public func awaitOutput() throws -> Bool {
        try output.fileHandleForReading.read(upToCount: 1)?.isEmpty == false
    }

    /// Lets the process run for a while, and then ends it with SIGKILL.
    public func kill(after delay: Duration) throws -> [String] {
        usleep(UInt32(delay / .microseconds(1)))
        if process.isRunning { Glibc.kill(process.processIdentifier, SIGKILL) }
        return try finish()
    }

    /// Waits for the process to end, and returns whether SIGKILL ended it, and not a crash or an exit.
    public func wasKilled() -> Bool {
        // `waitUntilExit` looks only every 50 ms.
        while process.isRunning { usleep(200) }
        return process.terminationReason == .uncaughtSignal && process.terminationStatus == SIGKILL
    }
}
