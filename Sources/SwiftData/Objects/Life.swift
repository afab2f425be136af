/// Where a model is in its life.
enum Life: UInt8 {
    /// In no context, and with no row: just made, or rolled back.
    case new
    /// The next save gives it a row.
    case inserted
    /// Inserted and then deleted, with no save between.
    case insertedAndDeleted
    /// It has a row. Unsaved edits are in the record's `changed`.
    case saved
    /// The next save deletes its row.
    case deleted
    /// Another context, or sync, has deleted its row.
    case deletedElsewhere
    /// Deleted elsewhere, and here too.
    case deletedTwice
    /// Its deletion was saved here. It can be inserted again as a new row, or an undo can restore its own.
    case removed
    /// It stands in for a model whose row no longer exists.
    case placeholder

    /// Whether the model has a row, or had one that something else deleted.
    var isSaved: Bool {
        self == .saved || self == .deleted || self == .deletedElsewhere || self == .deletedTwice
    }

    /// Whether `delete` has been called, and not yet saved.
    var awaitsDeletion: Bool { self == .deleted || self == .insertedAndDeleted || self == .deletedTwice }

    /// Whether the model's row no longer exists.
    var isGone: Bool { rawValue >= Life.deletedElsewhere.rawValue }

    /// What the model's `isDeleted` says.
    var readsAsDeleted: Bool { self != .saved && self != .inserted && self != .new && self != .removed }

    /// The state after `delete`, or after that is taken back.
    func awaitingDeletion(_ awaits: Bool) -> Life {
        switch self {
        case .inserted, .insertedAndDeleted: awaits ? .insertedAndDeleted : .inserted
        case .saved, .deleted: awaits ? .deleted : .saved
        case .deletedElsewhere, .deletedTwice: awaits ? .deletedTwice : .deletedElsewhere
        case .new, .removed, .placeholder: self
        }
    }

    func canBecome(_ next: Life) -> Bool {
        if next == awaitingDeletion(!awaitsDeletion) { return next != self }
        switch (self, next) {
        case (.new, .inserted), (.new, .saved), (.new, .placeholder), (.inserted, .saved): return true
        case (.removed, .inserted), (.placeholder, .inserted): return true
        case (.inserted, .new), (.insertedAndDeleted, .new): return true
        case (.saved, .deletedElsewhere), (.deleted, .deletedTwice): return true
        case (.deletedElsewhere, .saved), (.deletedTwice, .deleted): return true
        case (_, .removed): return isSaved || self == .inserted || self == .insertedAndDeleted
        default: return false
        }
    }
}
