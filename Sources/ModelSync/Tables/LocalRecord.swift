import Foundation
import SyncMerge

/// A device's copy of a record, with what it knows of the record's row and of the server's copy.
final class LocalRecord {
    /// The raw values are part of the format of sync's tables.
    struct Flags: OptionSet {
        /// Follows from the others. See ``LocalRecord/isUnsent``.
        static let isUnsent = Flags(rawValue: 1)
        /// The server lacks something of the record's tombstone: a link, a mark or its existence.
        static let hasLocalChanges = Flags(rawValue: 2)
        static let serverLacksValues = Flags(rawValue: 4)
        static let serverHasValues = Flags(rawValue: 8)
        /// A link or the existence was written here, and no other device can be known to have seen that.
        static let isUnseen = Flags(rawValue: 16)
        /// The row is in the store.
        static let isShown = Flags(rawValue: 32)
        /// What ``Deadness`` last said.
        static let isDead = Flags(rawValue: 64)
        /// These two repeat the content, so that most records need not be decoded.
        static let hasValues = Flags(rawValue: 128)
        static let hasLargeValues = Flags(rawValue: 256)
        /// A user made it here with an identity, and the server is not known to have it. Deleting it says nothing of the
        /// model that another device has made with that identity.
        static let isOnlyHere = Flags(rawValue: 512)
        /// The next upload compares the server's copy of each large value with this device's.
        static let serverHasDamage = Flags(rawValue: 1_024)

        let rawValue: Int64
    }

    let name: String
    let type: String
    /// The place in the table, once it has one.
    var id: Int64?
    /// The model's row. It outlasts a deletion, so that an undo finds the record, and identifiers last.
    var row: Int64?
    var flags: Flags = []
    var revision: String?
    /// Counts the times that the record was saved, so that the reply to an upload can tell whether it is still the same.
    var edition: Int64 = 0
    /// The last of the ``AwaitedUploads`` that had the record.
    var awaited: Int64?
    /// How often the server's copy was put right since the record last changed.
    var repairs: Int64 = 0
    /// Since when the record has been dead here while it has its values.
    var deadSince: Int64?
    /// The time in the stamp of this device's last deletion of the record.
    var ownDeletion: Int64?
    /// The body as it was when the row went, if the record has changed since. An undo brings back those values.
    var formerBody: Data?
    /// The server's copy while this one differs, if that is known. Reverting goes back to it.
    var serverBody: Data?
    /// `nil` if the content has changed since it was encoded.
    var body: Data?
    var isDirty: Bool = false
    private var decoded: Record?

    var isDecoded: Bool { decoded != nil }
    var isShown: Bool { flags.contains(.isShown) }
    var isDead: Bool { flags.contains(.isDead) }
    var hasValues: Bool { flags.contains(.hasValues) }
    /// Whether the record should have a row.
    var isLive: Bool { !isDead && hasValues }

    /// Whether it is dead because its insertion was reverted, and no user deleted it.
    var isGivenUp: Bool { isDead && flags.contains(.isOnlyHere) && ownDeletion == nil }

    /// Whether the server's copy is not what this device would send: the record, or if it is dead its tombstone.
    var isUnsent: Bool {
        isDead
            ? !flags.isDisjoint(with: [.hasLocalChanges, .serverHasValues]) && !flags.contains(.isOnlyHere)
            : flags.contains(.hasLocalChanges) || (hasValues && flags.contains(.serverLacksValues))
    }

    /// A copy that is damaged counts as empty and as never sent, so that the row and the server's record fill it again.
    var content: Record {
        get {
            if let decoded { return decoded }
            if let body, let record = try? Record(body: body) {
                decoded = record
                return record
            }
            revision = nil
            flags.insert(.hasLocalChanges)
            self.content = Record(type: type, hasValues: isShown)
            return self.content
        }
        set {
            decoded = newValue
            body = nil
            flags.set(.hasValues, newValue.hasValues)
            flags.set(.hasLargeValues, newValue.cells.values.contains { $0.value.large != nil })
        }
    }

    init(name: String, type: String) {
        self.name = name
        self.type = type
    }

    convenience init(name: String, _ content: Record) {
        self.init(name: name, type: content.type)
        self.content = content
    }

    /// Gives the record its body.
    func encode(keepingContent: Bool = true) throws {
        body = try content.body()
        if !keepingContent { decoded = nil }
    }

    func link(_ field: Field) -> String? {
        content[field]?.value.link
    }

    /// Whether the deletion that takes the record is this device's. It then knows all that the deletion saw.
    var isDeletedHere: Bool {
        guard let ownDeletion else { return false }
        let record: Record = content
        return (record.existence.isDeleted && record.existence.stamp.time == ownDeletion)
            || record.cells.values.contains {
                $0.mark.map { $0.stamp.time == ownDeletion && $0.stamp > record.existence.floor } ?? false
            }
    }
}

extension LocalRecord.Flags {
    mutating func set(_ flag: Self, _ isSet: Bool) {
        if isSet { formUnion(flag) } else { subtract(flag) }
    }
}
