import Foundation
import StoreContract

/// Reports writes to files, by any process. A user gets few inotify instances, so the process shares one.
package final class FileEvents: Sendable {
    /// Reports go on until this is released.
    package final class Subscription: Sendable {
        private let end: @Sendable () -> Void

        fileprivate init(end: @escaping @Sendable () -> Void) {
            self.end = end
        }

        deinit {
            end()
        }
    }

    package static let shared = FileEvents()

    private let descriptor: Int32 = inotify_init1(O_NONBLOCK | O_CLOEXEC)
    /// By watch descriptor. Every path to one file has the same.
    private let handlers = Locked<[Int32: [UUID: @Sendable () -> Void]]>([:])

    private init() {
        guard descriptor >= 0 else { return }
        let source: any DispatchSourceRead = DispatchSource.makeReadSource(fileDescriptor: descriptor)
        // The source and this object last as long as the process.
        source.setEventHandler { withExtendedLifetime(source, self.readEvents) }
        source.activate()
    }

    /// Returns `nil` if the file cannot be watched. The handler must not block.
    package func subscribe(toWritesOf path: String, _ handler: @escaping @Sendable () -> Void)
        -> Subscription?
    {
        let key = UUID()
        let watch: Int32 = handlers.withLock { handlers in
            let watch: Int32 = inotify_add_watch(descriptor, path, UInt32(IN_MODIFY))
            if watch >= 0 { handlers[watch, default: [:]][key] = handler }
            return watch
        }
        return watch < 0 ? nil : Subscription { self.remove(key, from: watch) }
    }

    private func remove(_ key: UUID, from watch: Int32) {
        handlers.withLock { handlers in
            handlers[watch]?[key] = nil
            guard handlers[watch]?.isEmpty == true else { return }
            handlers[watch] = nil
            inotify_rm_watch(descriptor, watch)
        }
    }

    private func readEvents() {
        var watches: Set<Int32> = []
        // An event of a file, unlike one of a folder, has no name after it.
        withUnsafeTemporaryAllocation(of: inotify_event.self, capacity: 64) { events in
            let size: Int = MemoryLayout<inotify_event>.stride
            let count: Int = read(descriptor, events.baseAddress, events.count * size) / size
            watches.formUnion(events.prefix(count).lazy.map(\.wd))
        }
        // The descriptor -1 says that events were lost.
        let due: [@Sendable () -> Void] = handlers.withLock { handlers in
            handlers.filter { watches.contains($0.key) || watches.contains(-1) }.flatMap(\.value.values)
        }
        for handler in due { handler() }
        // Each page of a save is an event. The system folds those that wait into one.
        usleep(20_000)
    }
}
