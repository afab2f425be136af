import Foundation
import StoreContract

/// Who may use the files and folders that are made for a database.
///
/// A new database is its owner's alone. Whatever is made beside one gets its mode, owner and group, whatever the
/// umask, as SQLite's own `-wal` and `-shm` files do.
package struct FilePermissions {
    private static let creationLock = Locked(())

    private var mode: mode_t = 0o600
    private var owner: (user: uid_t, group: gid_t)?

    /// Those of a database's file. With none, they are the process's user's alone.
    package init(following database: URL?) {
        var status = stat()
        guard let database, stat(database.absoluteURL.path, &status) == 0 else { return }
        mode |= status.st_mode & 0o066
        owner = (status.st_uid, status.st_gid)
    }

    /// Makes an empty database file and its folders, unless they exist. SQLite would let every user read them.
    package static func createDatabase(at url: URL) throws {
        let url: URL = url.absoluteURL
        try FilePermissions(following: nil).createFolder(at: url.deletingLastPathComponent())
        // Closing the descriptor would drop the locks of a thread that had opened the new file meanwhile.
        creationLock.withLock { _ in
            guard access(url.path, F_OK) != 0 else { return }
            // If this fails then so does SQLite, which says why.
            let descriptor: Int32 = open(url.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0o600)
            if descriptor >= 0 { close(descriptor) }
        }
    }

    /// Makes a folder and those above it, unless they exist.
    package func createFolder(at url: URL) throws {
        guard access(url.path, F_OK) != 0, url.pathComponents.count > 1 else { return }
        try createFolder(at: url.deletingLastPathComponent())
        if mkdir(url.path, 0o700) == 0 { return try apply(to: url) }
        guard errno == EEXIST else { throw POSIXError.last }
    }

    /// Opens a file for writing, and makes it if it is missing.
    package func openFile(at url: URL) throws -> FileHandle {
        var descriptor: Int32 = open(url.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
        let isNew: Bool = descriptor >= 0
        if !isNew && errno == EEXIST { descriptor = open(url.path, O_WRONLY | O_CLOEXEC) }
        guard descriptor >= 0 else { throw POSIXError.last }
        if isNew { apply(to: descriptor) }
        return FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    }

    /// Gives the permissions to a file or a folder that was just made.
    package func apply(to url: URL) throws {
        let descriptor: Int32 = open(url.path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC)
        guard descriptor >= 0 else { throw POSIXError.last }
        apply(to: descriptor)
        close(descriptor)
    }

    /// Some file systems have no owners or modes, so a failure to set them is no error.
    private func apply(to descriptor: Int32) {
        var mode: mode_t = mode
        // Only root can give a file away, and only a member can give it to a group.
        if let owner, fchown(descriptor, owner.user, owner.group) != 0,
            fchown(descriptor, .max, owner.group) != 0
        {
            // The file is in another group, whose members get no more than everyone does.
            mode = mode & 0o606 | (mode & 0o006) << 3
        }
        var status = stat()
        if fstat(descriptor, &status) == 0 && status.st_mode & S_IFMT == S_IFDIR {
            mode |= (mode & 0o444) >> 2 | status.st_mode & S_ISGID
        }
        fchmod(descriptor, mode)
    }
}

extension POSIXError {
    /// The error of the system call that has just failed.
    package static var last: POSIXError { POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
}
