import Foundation

extension URL {
    /// The folder for an app's own data: `$XDG_DATA_HOME`, or `~/.local/share`. Stands in for Apple's on Linux.
    public static var applicationSupportDirectory: URL { directory(.applicationSupportDirectory) }

    /// The user's documents folder. Stands in for Apple's on Linux.
    public static var documentsDirectory: URL { directory(.documentDirectory) }

    /// The folder for caches: `$XDG_CACHE_HOME`, or `~/.cache`. Stands in for Apple's on Linux.
    public static var cachesDirectory: URL { directory(.cachesDirectory) }

    private static func directory(_ kind: FileManager.SearchPathDirectory) -> URL {
        FileManager.default.urls(for: kind, in: .userDomainMask).first
            ?? FileManager.default.homeDirectoryForCurrentUser
    }
}
