import Foundation

/// Where a store is, and which models it holds.
public struct ModelConfiguration: Identifiable, Hashable, Sendable {
    /// The CloudKit database to sync with, on Apple systems.
    public struct CloudKitDatabase: Sendable {
        fileprivate let identifier: String?

        /// Means no sync here.
        public static var automatic: CloudKitDatabase { CloudKitDatabase(identifier: nil) }
        /// No sync.
        public static var none: CloudKitDatabase { CloudKitDatabase(identifier: nil) }

        /// Makes the container refuse a schema that breaks CloudKit's rules. Nothing is sent to iCloud.
        public static func `private`(_ privateDBName: String) -> CloudKitDatabase {
            CloudKitDatabase(identifier: privateDBName)
        }
    }

    /// The app group that holds the store. Programs that name one group share their default store.
    public struct GroupContainer: Sendable {
        fileprivate let identifier: String?

        /// The app's first group.
        public static var automatic: GroupContainer { GroupContainer(identifier: nil) }
        /// No group.
        public static var none: GroupContainer { GroupContainer(identifier: nil) }

        /// The group that has this name.
        public static func identifier(_ groupName: String) -> GroupContainer {
            GroupContainer(identifier: groupName)
        }
    }

    /// The store's file, or `/dev/null` for a store in memory.
    public let url: URL
    /// The configuration's name.
    public let name: String
    /// The models that the store holds, or `nil` for all that no other configuration has.
    ///
    /// Each of a container's ``ModelContainer/configurations`` has one.
    public var schema: Schema? {
        get { givenSchema ?? assignedSchema }
        set {
            givenSchema = newValue
            assignedSchema = nil
        }
    }
    /// Whether the store can be written.
    public let allowsSave: Bool
    /// Whether the store lasts only as long as its container.
    public let isStoredInMemoryOnly: Bool
    /// The app group that was asked for.
    public let groupContainer: GroupContainer
    /// The CloudKit database that was asked for.
    public let cloudKitDatabase: CloudKitDatabase
    /// The schema that was asked for. Only it counts for equality, and for opening a container.
    private(set) var givenSchema: Schema?
    /// The models that a container put in the store.
    var assignedSchema: Schema?
    /// `nil` if the store has a name or a URL of its own, or is in memory.
    let defaultStore: DefaultStore?
    private let isNamedFile: Bool

    /// The name of the app group that was asked for.
    public var groupAppContainerIdentifier: String? { groupContainer.identifier }
    /// The name of the CloudKit database that was asked for.
    public var cloudKitContainerIdentifier: String? { cloudKitDatabase.identifier }
    /// The store's file.
    public var id: URL { url }

    /// Creates the configuration of the program's default store, or of a store in memory.
    ///
    /// The file is `<program>/default.store` in the application support folder.
    public init(isStoredInMemoryOnly: Bool = false) {
        self.init(nil, isStoredInMemoryOnly: isStoredInMemoryOnly)
    }

    /// Creates the configuration of `<name>.store` in the application support folder, or of a store in memory.
    ///
    /// All programs that use a name share its store. With no name, it is the default store of the program or its group.
    public init(
        _ name: String? = nil, schema: Schema? = nil, isStoredInMemoryOnly: Bool = false,
        allowsSave: Bool = true,
        groupContainer: GroupContainer = .automatic, cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.name = name ?? DefaultStore.name
        self.defaultStore =
            isStoredInMemoryOnly || self.name != DefaultStore.name
            ? nil : DefaultStore(group: groupContainer.identifier, in: .applicationSupportDirectory)
        self.url =
            isStoredInMemoryOnly
            ? URL(fileURLWithPath: "/dev/null")
            : defaultStore?.url ?? .applicationSupportDirectory.appending(path: "\(self.name).store")
        self.givenSchema = schema
        self.allowsSave = allowsSave
        self.isStoredInMemoryOnly = isStoredInMemoryOnly
        self.groupContainer = groupContainer
        self.cloudKitDatabase = cloudKitDatabase
        self.isNamedFile = !isStoredInMemoryOnly
    }

    /// Creates the configuration of the store in a file. Missing folders are made when it is opened.
    public init(
        _ name: String? = nil, schema: Schema? = nil, url: URL, allowsSave: Bool = true,
        cloudKitDatabase: CloudKitDatabase = .automatic
    ) {
        self.name = name ?? DefaultStore.name
        self.defaultStore = nil
        self.url = url
        self.givenSchema = schema
        self.allowsSave = allowsSave
        self.isStoredInMemoryOnly = url.path == "/dev/null"
        self.groupContainer = .none
        self.cloudKitDatabase = cloudKitDatabase
        self.isNamedFile = false
    }

    /// Throws if the store cannot have this file name.
    public func validate() throws {
        if isNamedFile && name.utf8.contains(where: { $0 == 0 || $0 == UInt8(ascii: "/") }) {
            throw SwiftDataError.configurationFileNameContainsInvalidCharacters.because(
                "A configuration's name is its file's, so it cannot hold a slash or NUL. Pass a url.")
        }
        // The file system allows 255 bytes, and the files beside the store add a suffix.
        if url.lastPathComponent.utf8.count > 240 {
            throw SwiftDataError.configurationFileNameTooLong.because(
                "A store's file name has at most 240 bytes.")
        }
    }

    /// Returns whether two configurations describe the same store.
    public static func == (lhs: ModelConfiguration, rhs: ModelConfiguration) -> Bool {
        lhs.url == rhs.url && lhs.name == rhs.name && lhs.givenSchema == rhs.givenSchema
            && lhs.allowsSave == rhs.allowsSave
    }

    /// Hashes the file and the name.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(url)
        hasher.combine(name)
    }
}
