import Foundation
import SwiftData
import TestSupport
import WorkerSupport

/// A program of some name, whose application support folder is a test's.
struct DefaultStoreJob {
    private let dataFolder: URL

    init(dataFolder: URL, program: String) {
        self.dataFolder = dataFolder
        setenv("XDG_DATA_HOME", dataFolder.path, 1)
        ProcessInfo.processInfo.processName = program
    }

    /// Takes the store ("own", "shared" or a group), and the captions of clips to add. Prints all the clips.
    func run(_ arguments: [String]) throws {
        let configuration =
            switch arguments[0] {
            case "own": ModelConfiguration()
            case "shared": ModelConfiguration(url: dataFolder.appending(path: "default.store"))
            default: ModelConfiguration(groupContainer: .identifier(arguments[0]))
            }
        guard configuration.url.path.hasPrefix(dataFolder.path) else {
            return say("\(configuration.url.path) is outside the test's folder")
        }
        let context = ModelContext(try ModelContainer(for: Clip.self, configurations: configuration))
        for caption in arguments.dropFirst() { try context.saved(Clip(caption, video: Data(caption.utf8))) }
        for clip in try context.all(Clip.self) {
            say(clip.video == Data(clip.caption.utf8) ? clip.caption : "\(clip.caption) has lost its video")
        }
    }
}
