import SwiftDataSQLite

/// A model that some undo step names. It lasts as long as one does.
final class JournaledModel {
    /// Finds a model's one instance of this class, without keeping it.
    final class Table {
        fileprivate var known: [ObjectIdentifier: Unmanaged<JournaledModel>] = [:]

        subscript(node: Node) -> JournaledModel? { known[node.identity]?.takeUnretainedValue() }

        func add(_ node: Node) -> JournaledModel {
            if let existing = self[node] { return existing }
            let new: JournaledModel = JournaledModel(node, in: self)
            known[node.identity] = .passUnretained(new)
            return new
        }
    }

    private struct Overlay {
        weak var upsert: Upsert?
    }

    let node: Node
    /// By property index: when a value that something else had saved was last taken in, on the journal's clock.
    var outsideChanges: [Int: Int] = [:]
    /// Whether it was deleted while nothing was recorded.
    var isDeletedUnrecorded: Bool = false
    /// What the saves that deleted it took away.
    var removals: [Removal] = []
    /// What its insertion did to a row that had the same unique value.
    var upsert: Upsert?
    /// That row's own model, if it is another.
    var original: JournaledModel?
    /// Whether it was inserted again by hand, with no links, after a save had deleted it.
    var hasReturned: Bool = false
    /// When it was restored, and then yielded to a row that had taken its unique value.
    var yieldTime: Int = 0
    /// By property index: what this context's own insertions have done to its row, since that was last read.
    var unreadOverwrites: [Int: Overwrite] = [:]
    /// The same for its to-ones, as the rows of their targets.
    var unreadLinks: [Int: (old: Int64, new: Int64)] = [:]
    /// The upserts that have updated its row, oldest first.
    private var overlays: [Overlay] = []
    private let table: Table

    private init(_ node: Node, in table: Table) {
        self.node = node
        self.table = table
    }

    deinit {
        table.known[node.identity] = nil
    }

    func addOverlay(_ upsert: Upsert) {
        overlays.removeFirst(overlays.firstIndex { $0.upsert != nil } ?? overlays.count)
        overlays.append(Overlay(upsert: upsert))
    }

    /// The upserts of other models that have updated its row since some time, newest first.
    func overlays(after time: Int) -> [Upsert] {
        let later: [Upsert] = (original ?? self).overlays.reversed().lazy.compactMap(\.upsert).prefix {
            $0.time > time
        }
        return later.filter { $0 !== upsert }
    }
}

/// One change to one model, with what it takes to reverse it.
struct JournalEntry {
    enum Change {
        case attribute(AttributeProperty, was: SQLValue)
        case toOne(RelationshipProperty, was: JournaledModel?)
        /// A member of a to-many that has a table of pairs. Other to-manys follow from their members' to-ones.
        case pair(RelationshipProperty, JournaledModel, wasMember: Bool)
        case inserted
        /// An insertion was undone.
        case withdrawn
        case deleted
        /// A deletion was undone, or taken back by `insert`.
        case undeleted
    }

    let model: JournaledModel
    let change: Change

    /// The other model that the change names.
    var target: JournaledModel? {
        switch change {
        case .toOne(_, let old): old
        case .pair(_, let member, _): member
        case .attribute, .inserted, .withdrawn, .deleted, .undeleted: nil
        }
    }
}

/// The changes of one operation: a setter, an insertion, a deletion, or an edit of a list.
struct JournaledEdit {
    /// The oldest comes first.
    let entries: [JournalEntry]
    /// When it ended, on the journal's clock.
    let time: Int
}
