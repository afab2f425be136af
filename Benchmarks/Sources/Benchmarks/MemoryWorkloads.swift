import Foundation
import SwiftData

/// The memory that models take, each time in a fresh process.
enum MemoryWorkloads {
    static func all() throws -> [Comparison] {
        let small: ScratchStore = try StoreWorkloads.filledStore(100_000)
        let large: ScratchStore = try StoreWorkloads.filledStore(1_000_000)
        let list: ScratchStore = try Playlist.filledStore(1_000_000)
        return [
            Comparison(
                workload: "Memory for each loaded model", values: (try inChild("load", small) / 100_000, 500),
                baseline: "the budget", limit: 1, unit: .bytes),
            Comparison(
                workload: "Peak memory to `enumerate` 1,000,000 rows",
                values: (try inChild("enumerate", large), try inChild("enumerate", small)),
                baseline: "100,000 rows",
                limit: 1.5, unit: .bytes),
            Comparison(
                workload: "Peak memory of a loaded linked list of 1,000,000",
                values: (try inChild("list", list), 5.5e8), baseline: "the budget", limit: 1, unit: .bytes),
        ]
    }

    /// What a fresh process does for ``all()``. Returns a number of bytes.
    static func measure(_ job: String, _ url: URL) throws -> Double {
        guard job != "list" else { return try measureList(url) }
        let context = ModelContext(
            try ModelContainer(for: Parent.self, configurations: ModelConfiguration(url: url)))
        var sum: Double = 0
        guard job == "load" else {
            var count: Int = 0
            try context.enumerate(FetchDescriptor<Child>()) {
                sum += StoreWorkloads.weight($0)
                count += 1
            }
            try check(count == context.fetchCount(FetchDescriptor<Child>()) && sum > 0, job)
            return try status("VmHWM")
        }
        let before: Double = try status("RssAnon")
        let children: [Child] = try context.fetch(FetchDescriptor())
        try check(children.count == 100_000 && children.reduce(0) { $0 + StoreWorkloads.weight($1) } > 0, job)
        return try withExtendedLifetime(children) { try status("RssAnon") - before }
    }

    private static func measureList(_ url: URL) throws -> Double {
        let context = ModelContext(
            try ModelContainer(for: Playlist.self, configurations: ModelConfiguration(url: url)))
        let playlist: Playlist = try context.fetch(FetchDescriptor())[0]
        let songs: [Song] = playlist.songs
        try check(
            songs.count == 1_000_000 && songs.indices.allSatisfy { songs[$0].name == label($0) }, "list")
        // Loading pays for a pass of the cycle collector, which the next fetch or save makes.
        playlist.$songs.move(fromOffsets: [0], toOffset: songs.count)
        try context.save()
        try check(playlist.songs.last === songs[0], "move")
        return try status("VmHWM")
    }

    private static func status(_ key: String) throws -> Double {
        let text = String(
            decoding: try FileHandle(forReadingAtPath: "/proc/self/status")?.readToEnd() ?? Data(),
            as: UTF8.self)
        let words: [Substring] = text.split(whereSeparator: \.isWhitespace)
        guard let index = words.firstIndex(of: "\(key):"), let kibibytes = Double(words[index + 1]) else {
            throw WrongResult(what: key)
        }
        return kibibytes * 1024
    }

    private static func inChild(_ job: String, _ store: ScratchStore) throws -> Double {
        try withExtendedLifetime(store) { try Probe.run(job, store.url.path)[0] }
    }
}
