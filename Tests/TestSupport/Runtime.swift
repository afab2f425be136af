import Foundation

/// Which store the tests are running on.
public enum Runtime {
    #if os(Linux)
    private static let imitated = ProcessInfo.processInfo.environment["SWIFTDATA_IMITATE"] ?? ""
    #else
    private static let imitated = if #available(iOS 18, macOS 15, *) { "ios18" } else { "ios17" }
    #endif

    /// Apple's, or an imitation of it: a rollback and another context's save do not reach loaded models.
    public static let isApplesKind = !imitated.isEmpty
    /// There is no `willSave`, and a model's relationships trap until it is inserted.
    public static let isIOS17 = imitated == "ios17"
}
