import Foundation
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// A model that was deleted lately, on this device or another, with all that its cascade took.
public struct DeletedModel: Identifiable, Sendable {
    /// The name of the model's record.
    public let id: String
    /// The name of the model's class.
    public let model: String
    /// When it was deleted, by the clock of the device that deleted it.
    public let date: Date
    let stamp: Stamp
    /// The names of the records that come back with it, its own too.
    let members: [String]
    let modelClass: _ModelClass
    /// By column.
    let values: [Int: SQLValue]

    /// Returns the last value of an attribute, such as a title to show.
    ///
    /// It is `nil` if the model is of another class, or the value is a large one in external storage.
    public func value<Model: PersistentModel, Value>(for keyPath: KeyPath<Model, Value>) -> Value? {
        guard let attribute = modelClass.columnProperty(at: keyPath) as? AttributeProperty,
            let column = values[attribute.column], let value = try? attribute.decoded(column)
        else { return nil }
        return value as? Value
    }
}

extension SyncEngine {
    /// How long a device keeps the values of a deleted model.
    static let keepingPeriod: Duration = .seconds(30 * 24 * 3600)

    /// Returns the models that were deleted in the last 30 days and that this device had, newest first.
    ///
    /// ```swift
    /// for deleted in try engine.recentlyDeleted() where deleted.value(for: \Playlist.name) == "Road trip" {
    ///     try engine.restore(deleted)
    /// }
    /// ```
    ///
    /// What a cascade took is not listed by itself. It does not contact the server, which has no deleted values.
    ///
    /// - Complexity: In proportion to the deleted models, with their cascades.
    public func recentlyDeleted() throws -> [DeletedModel] {
        var all: [DeletedModel] = []
        var unreported = Tally()
        try replica.forgetDeleted(olderThan: Self.keepingPeriod)
        try replica.transaction(&unreported) { all = try Trash($0).contents() }
        return all
    }

    /// Brings back a deleted model, with its cascade, its relationships, and any edit that lost to the deletion.
    ///
    /// The next sync brings it back on the other devices. If its owner is deleted, that comes back too, without its other rows.
    ///
    /// - Returns: The model's identifier, which is the one that it had. It is `nil` if the model cannot show yet, since
    ///   another device has its values or one of them is still to be downloaded.
    @discardableResult
    public func restore(_ deleted: DeletedModel) throws -> PersistentIdentifier? {
        var identifier: PersistentIdentifier?
        var unreported = Tally()
        try replica.transaction(&unreported) { session in
            try Trash(session).restore(deleted)
            identifier = session.types.identifier(of: try session.records[deleted.id], in: replica.store)
        }
        try showBacklog()
        return identifier
    }
}
