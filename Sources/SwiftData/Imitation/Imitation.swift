import Foundation

/// The ways in which Apple's SwiftData is reported to be harsher than this one. `SWIFTDATA_IMITATE` turns them on.
///
/// A search for a behaviour's name finds its switch points in the rest of the module.
package struct Imitation: OptionSet, Sendable {
    /// To-many arrays are shuffled when they are loaded, and when a save changes them. Widely reported.
    package static let shuffledToMany = Imitation(rawValue: 1 << 0)
    /// `isDeleted` does not fire Observation. Inferred: it is no persisted property.
    package static let unobservedDeletion = Imitation(rawValue: 1 << 1)
    /// `willSave` and `didSave` are never posted. Unconfirmed.
    package static let noSaveNotifications = Imitation(rawValue: 1 << 2)
    /// Reading a relationship of a model that is not inserted traps, and so does `append`. Reported.
    package static let trapBeforeInsertion = Imitation(rawValue: 1 << 3)
    /// `rollback()` leaves loaded models edited, until they are fetched again. Reported.
    package static let rollbackKeepsEdits = Imitation(rawValue: 1 << 4)
    /// A save writes every attribute and to-one of a changed model. Reported.
    package static let wholeModelWrites = Imitation(rawValue: 1 << 5)
    /// Another context's save reaches a loaded model only when it is fetched again. Reported, as by 3lvis/SwiftSync.
    package static let refreshOnlyByFetch = Imitation(rawValue: 1 << 6)
    /// A cascade's children are deleted at `delete`. Other projects' tests show that they leave fetches then.
    package static let cascadeAtDelete = Imitation(rawValue: 1 << 7)
    /// `delete(model:where:)` writes at once, and spares unsaved inserts. From other projects' tests.
    package static let immediateBatchDelete = Imitation(rawValue: 1 << 8)
    /// `ModelContext(container).autosaveEnabled` starts true. From other projects' tests.
    package static let autosaveByDefault = Imitation(rawValue: 1 << 9)
    /// Each to-one takes a statement of its own, unless it was prefetched. Inferred from Core Data's faulting.
    package static let singleFaults = Imitation(rawValue: 1 << 10)
    /// A predicate on an enum attribute, or over an optional to-many, throws. Reported.
    package static let narrowPredicates = Imitation(rawValue: 1 << 11)
    /// So does `list?.contains { … } == true`, which muhiro12/Cookle ships for later systems.
    package static let noOptionalSearch = Imitation(rawValue: 1 << 12)
    /// Setting a relationship fires Observation for that property alone. Inferred from the expansion of Apple's `@Model`.
    package static let unobservedInverses = Imitation(rawValue: 1 << 13)
    /// Reading a model whose row has gone traps: see ``Fault``. Reported by brightdigit/DataThespian and
    /// vultisig/vultisig-ios. That it also traps before the deletion is saved is inferred.
    package static let trappingFaults = Imitation(rawValue: 1 << 14)
    /// A loaded one-to-one keeps an end whose deletion was saved. Reported by SublimeAbode/SwiftDataZombieEntities.
    package static let danglingOneToOnes = Imitation(rawValue: 1 << 15)
    /// A model in which only a to-many changed does not count as changed. Reported by 3lvis/SwiftSync.
    package static let unlistedToManyChanges = Imitation(rawValue: 1 << 16)
    /// `.deny` is not enforced. From the tests of dfakkeldy/burly.
    package static let ignoredDenyRules = Imitation(rawValue: 1 << 17)
    /// NaN is read back as 0. From the tests of dfakkeldy/burly.
    package static let zeroForNaN = Imitation(rawValue: 1 << 18)
    /// A `ModelActor`'s context never autosaves. From the tests of impossibleflight/swift-query.
    package static let noActorAutosave = Imitation(rawValue: 1 << 19)
    /// Undoing a saved deletion restores the models, and the next save deletes them again. Reported.
    package static let vanishingRestoredModels = Imitation(rawValue: 1 << 20)
    /// A migration evaluates a new attribute's default once, for all the rows. Reported.
    package static let sharedDefaults = Imitation(rawValue: 1 << 21)
    /// If a cascade reaches an unloaded model, `rollback()` traps, and so does a save with an undo manager. Reported on
    /// iOS 26, as FB22539495. That the trap comes after `willSave` is inferred.
    package static let trappingSnapshots = Imitation(rawValue: 1 << 22)
    /// A subclass's entity lists only its own properties. Assumed, as the harsher case: nothing is known.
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
