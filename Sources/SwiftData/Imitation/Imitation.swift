import Foundation

/// The ways in which Apple's SwiftData is reported to be harsher than this one. `SWIFTDATA_IMITATE` turns them on.
///
/// A search for a behaviour's name finds its switch points in the rest of the module.
package struct Imitation: OptionSet, Sendable {
    package static let shuffledToMany: Imitation = Imitation(rawValue: 1 << 0)
    package static let unobservedDeletion: Imitation = Imitation(rawValue: 1 << 1)
    package static let noSaveNotifications: Imitation = Imitation(rawValue: 1 << 2)
    package static let trapBeforeInsertion: Imitation = Imitation(rawValue: 1 << 3)
    package static let rollbackKeepsEdits: Imitation = Imitation(rawValue: 1 << 4)
    package static let wholeModelWrites: Imitation = Imitation(rawValue: 1 << 5)
    package static let refreshOnlyByFetch: Imitation = Imitation(rawValue: 1 << 6)
    package static let cascadeAtDelete: Imitation = Imitation(rawValue: 1 << 7)
    package static let immediateBatchDelete: Imitation = Imitation(rawValue: 1 << 8)
    package static let autosaveByDefault: Imitation = Imitation(rawValue: 1 << 9)
    package static let singleFaults: Imitation = Imitation(rawValue: 1 << 10)
    package static let narrowPredicates: Imitation = Imitation(rawValue: 1 << 11)

    package static let ios18: Imitation = [
        .shuffledToMany, .unobservedDeletion, .rollbackKeepsEdits, .wholeModelWrites, .refreshOnlyByFetch,
        .cascadeAtDelete, .immediateBatchDelete, .autosaveByDefault, .singleFaults, .narrowPredicates,
    ]
    package static let ios17: Imitation = ios18.union([.noSaveNotifications, .trapBeforeInsertion])

    /// Takes the environment's place for the containers that a task opens. It is for this package's tests.
    /// It does not reach ``trapBeforeInsertion``.
    @TaskLocal package static var override: Imitation?

    private static let setting: String = ProcessInfo.processInfo.environment["SWIFTDATA_IMITATE"] ?? ""
    /// A model that is in no container has only the environment to go by.
    private static let trapsBeforeInsertion: Bool =
        (try? Imitation(named: setting))?.contains(.trapBeforeInsertion) ?? false

    package let rawValue: UInt16

    package init(rawValue: UInt16) {
        self.rawValue = rawValue
    }

    init(named name: String) throws {
        guard let known = ["": [], "ios17": Self.ios17, "ios18": Self.ios18][name] else {
            throw SwiftDataError.loadIssueModelContainer.because(
                "SWIFTDATA_IMITATE is '\(name)', which is unknown. Set it to ios17 or ios18, or leave it unset."
            )
        }
        self = known
    }

    /// What a container that is opened now imitates.
    static func current() throws -> Imitation {
        try override ?? Imitation(named: setting)
    }

    static func willReadBeforeInsertion(_ relationship: @autoclosure () -> String) {
        guard trapsBeforeInsertion else { return }
        // Unlike a precondition's, this message is printed in release builds too.
        fatalError(
            "\(relationship()) was used before its model was inserted, which is reported to trap on iOS 17 "
                + "(SWIFTDATA_IMITATE=ios17). Insert the model first.")
    }

    /// Throws if predicates are as narrow as Apple's, which refuse this part.
    func checkPredicate(uses part: String, fix: String) throws {
        guard contains(.narrowPredicates) else { return }
        throw SwiftDataError.unsupportedPredicate.because(
            "\(part) is reported to fail in Apple's predicates, and SWIFTDATA_IMITATE is set. \(fix)")
    }
}
