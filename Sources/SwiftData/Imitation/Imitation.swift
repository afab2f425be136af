import Foundation

/// The ways in which Apple's SwiftData is reported to be harsher than this one. `SWIFTDATA_IMITATE` turns them on.
///
/// A search for a behaviour's name finds its switch points in the rest of the module.
package struct Imitation: OptionSet, Sendable {
    package static let shuffledToMany = Imitation(rawValue: 1 << 0)
    package static let unobservedDeletion = Imitation(rawValue: 1 << 1)
    package static let noSaveNotifications = Imitation(rawValue: 1 << 2)
    package static let trapBeforeInsertion = Imitation(rawValue: 1 << 3)
    package static let rollbackKeepsEdits = Imitation(rawValue: 1 << 4)
    package static let wholeModelWrites = Imitation(rawValue: 1 << 5)
    package static let refreshOnlyByFetch = Imitation(rawValue: 1 << 6)
    package static let cascadeAtDelete = Imitation(rawValue: 1 << 7)
    package static let immediateBatchDelete = Imitation(rawValue: 1 << 8)
    package static let autosaveByDefault = Imitation(rawValue: 1 << 9)
    package static let singleFaults = Imitation(rawValue: 1 << 10)
    package static let narrowPredicates = Imitation(rawValue: 1 << 11)
    package static let noOptionalSearch = Imitation(rawValue: 1 << 12)
    package static let unobservedInverses = Imitation(rawValue: 1 << 13)
    package static let trappingFaults = Imitation(rawValue: 1 << 14)
    package static let danglingOneToOnes = Imitation(rawValue: 1 << 15)
    package static let unlistedToManyChanges = Imitation(rawValue: 1 << 16)
    package static let ignoredDenyRules = Imitation(rawValue: 1 << 17)
    package static let zeroForNaN = Imitation(rawValue: 1 << 18)
    package static let noActorAutosave = Imitation(rawValue: 1 << 19)
    package static let vanishingRestoredModels = Imitation(rawValue: 1 << 20)
    package static let sharedDefaults = Imitation(rawValue: 1 << 21)
    package static let trappingSnapshots = Imitation(rawValue: 1 << 22)
    package static let unlistedInheritedProperties = Imitation(rawValue: 1 << 23)

    package static let ios18: Imitation = [
        .shuffledToMany, .unobservedDeletion, .rollbackKeepsEdits, .wholeModelWrites, .refreshOnlyByFetch,
        .cascadeAtDelete, .immediateBatchDelete, .autosaveByDefault, .singleFaults, .narrowPredicates,
        .unobservedInverses, .trappingFaults, .danglingOneToOnes, .unlistedToManyChanges, .ignoredDenyRules,
        .zeroForNaN, .noActorAutosave, .vanishingRestoredModels, .sharedDefaults, .trappingSnapshots,
        .unlistedInheritedProperties,
    ]
    package static let ios17: Imitation = ios18.subtracting(.trappingSnapshots).union([
        .noSaveNotifications, .trapBeforeInsertion, .noOptionalSearch,
    ])

    /// Takes the environment's place for the containers that a task opens. It is for this package's tests.
    /// It does not reach ``trapBeforeInsertion``.
    @TaskLocal package static var override: Imitation?

    private static let setting: String = ProcessInfo.processInfo.environment["SWIFTDATA_IMITATE"] ?? ""
    /// A model that is in no container has only the environment to go by.
    static let ofEnvironment: Imitation = (try? Imitation(named: setting)) ?? []

    package let rawValue: UInt32

    package init(rawValue: UInt32) {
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
        guard ofEnvironment.contains(.trapBeforeInsertion) else { return }
        trap("\(relationship()) was used before its model was inserted", fix: "Insert the model first.")
    }

    static func trap(_ cause: String, fix: String) -> Never {
        // Unlike a precondition's, this message is printed in release builds too.
        fatalError(
            "\(cause), which is reported to trap on Apple systems, and SWIFTDATA_IMITATE is set. \(fix)")
    }
}
