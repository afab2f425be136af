import Foundation
import RowStore

/// The store of a program that gives it no name and no URL.
///
/// Earlier releases had one `default.store` for all of a user's programs. A program that has no store of its own yet
/// starts with a copy of that one, if the data in it is the program's.
struct DefaultStore: Sendable {
    static let name: String = "default"

    /// In a folder that is named for the program, or for its group.
    let url: URL
    private let sharedURL: URL
    private let program: String

    /// Says that the copy was made, so that deleting the store does not bring the old data back.
    private var receiptURL: URL { url.deletingLastPathComponent().appending(path: ".inherited") }

    init(group: String?, program: String = ProcessInfo.processInfo.processName, in folder: URL) {
        self.program = program
        sharedURL = folder.appending(path: "\(Self.name).store")
        url = folder.appending(path: Self.folderName(for: group ?? program)).appending(
            path: "\(Self.name).store")
    }

    /// Calls `open` once the store has the program's data from the shared one, if that has any.
    ///
    /// - Parameters:
    ///   - layouts: Those of the program's models, in each version that it can migrate.
    ///   - open: Opens the store, and creates it if it is still missing.
    func inheritingSharedData(for layouts: @autoclosure () -> [StoreLayout], open: () throws -> Store) throws
        -> Store
    {
        let files: FileManager = .default
        guard !files.fileExists(atPath: url.path), files.fileExists(atPath: sharedURL.path),
            !files.fileExists(atPath: receiptURL.path)
        else { return try open() }
        return try StoreCopy(at: url).withLock { copy in
            do {
                // Another process may have been first.
                if !files.fileExists(atPath: url.path), let shared = try Store.source(at: sharedURL),
                    try isOwn(shared, layouts())
                {
                    try copy.make(from: shared)
                    _ = files.createFile(
                        atPath: receiptURL.path, contents: nil, attributes: [.posixPermissions: 0o600])
                }
            } catch {
                let cause: String = (error as? CocoaError)?.localizedDescription ?? "\(error)"
                throw SwiftDataError.loadIssueModelContainer.because(
                    "The store at \(sharedURL.path) cannot be copied to \(url.path): \(cause). "
                        + "To start with an empty store, move that one away.")
            }
            return try open()
        }
    }

    /// The less that the history speaks for the program, the more alike the models must be. Many programs have an `Item`.
    private func isOwn(_ shared: Store, _ layouts: [StoreLayout]) throws -> Bool {
        guard let recorded = try shared.readRecordedLayout() else { return false }
        let stored: StoreLayout = recorded.layout
        var writers: Set<String> = []
        try shared.read { reader in
            try reader.forEachHistoryEntry(after: 0) {
                writers.insert($0.program).memberAfterInsert != program
            }
        }
        return try layouts.contains { own in
            if writers.contains(program) { return own.entities.contains { stored[$0.name] != nil } }
            // The first release kept no history.
            if writers.isEmpty {
                return !Self.properties(of: own).isDisjoint(with: Self.properties(of: stored))
            }
            return try recorded.knows(own)
        }
    }

    private static func properties(of layout: StoreLayout) -> Set<String> {
        Set(
            layout.entities.flatMap { entity in
                (entity.attributes.map(\.name) + entity.relationships.map(\.name)).map {
                    "\(entity.name).\($0)"
                }
            })
    }

    /// One folder's name, whatever the text.
    private static func folderName(for text: String) -> String {
        let name: String =
            text.addingPercentEncoding(withAllowedCharacters: CharacterSet(charactersIn: "/\0%").inverted)
            ?? text
        return ["", ".", ".."].contains(name) ? "%" + name : name
    }
}
