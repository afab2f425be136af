import SwiftDataShims

@testable import SwiftDataSQLite

/// A layer in the VFS of one connection's file, which stops its checkpoints at the two moments of the WAL-reset bug.
final class CheckpointPauses {
    /// SQLite's pointer to the methods is also one to this.
    private struct Layer {
        var methods: sqlite3_io_methods
        let original: UnsafePointer<sqlite3_io_methods>
        let pauses: Unmanaged<CheckpointPauses>

        static func of(_ file: UnsafeMutablePointer<sqlite3_file>?) -> Layer {
            UnsafeRawPointer(file!.pointee.pMethods).load(as: Layer.self)
        }
    }

    /// How many checkpoints have started.
    private(set) var checkpointCount = 0
    private var isCheckpointing = false
    private let pause: () -> Void

    /// Calls `pause` just before a checkpoint takes its lock, and again once it has read a changed header of the log.
    ///
    /// The layer is never freed, since the connection may close at any later time.
    init(of connection: Connection, pause: @escaping () -> Void) {
        self.pause = pause
        let file = connection.file!
        let original = file.pointee.pMethods!
        let layer = UnsafeMutablePointer<Layer>.allocate(capacity: 1)
        layer.initialize(
            to: Layer(methods: original.pointee, original: original, pauses: .passRetained(self)))
        layer.pointee.methods.xShmLock = { file, offset, count, flags in
            let layer = Layer.of(file)
            // The checkpoint lock is the second of the WAL index's.
            if offset == 1 && count == 1 {
                layer.pauses.takeUnretainedValue().setCheckpointing(flags & SQLITE_SHM_LOCK != 0)
            }
            return layer.original.pointee.xShmLock(file, offset, count, flags)
        }
        layer.pointee.methods.xUnfetch = { file, offset, page in
            let layer = Layer.of(file)
            let pauses = layer.pauses.takeUnretainedValue()
            if pauses.isCheckpointing { pauses.pause() }
            return layer.original.pointee.xUnfetch(file, offset, page)
        }
        file.pointee.pMethods = UnsafeRawPointer(layer).assumingMemoryBound(to: sqlite3_io_methods.self)
    }

    private func setCheckpointing(_ isCheckpointing: Bool) {
        self.isCheckpointing = isCheckpointing
        guard isCheckpointing else { return }
        checkpointCount += 1
        pause()
    }
}
