import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Names the rows that every device makes for itself by what is in them, so that they count once: those that a migration
/// makes, and the list entries of new models that have identities.
///
/// Say that a stage turns the array ["milk", "eggs", "milk"] of note N into rows. Each is named for its type, its values
/// and N's name, and the second "milk" also for being the second. Values that a device draws for itself are left out:
/// positions, new identifiers and the present time.
struct DerivedNames {
    /// A row is named after the rows that it links to. A longer chain than this, or a cycle, is named without them.
    private static let depthLimit: Int = 32
    /// In milliseconds: a date this close to a row's insertion is taken to be the time of that.
    private static let present: Double = 3_600_000

    private let naming: Naming

    private var session: Session { naming.session }

    init(_ naming: Naming) {
        self.naming = naming
    }

    func assign() throws {
        var rows: [Int: RowValues] = [:]
        var itemLinks: [ObjectIdentifier: RelationshipProperty?] = [:]
        for (place, edits) in naming.all.enumerated() where naming.names[place] == nil {
            if edits.existence?.isMigration == true {
                rows[place] = try RowValues(edits, in: session)
            } else if !naming.shared.isEmpty {
                let link: RelationshipProperty? =
                    itemLinks[ObjectIdentifier(edits.type)] ?? edits.type.itemLink
                itemLinks[ObjectIdentifier(edits.type)] = link
                guard let link, case let values = try RowValues(edits, in: session),
                    let item = naming.place(ofNewRow: values[link].integer, in: link.destination),
                    naming.shared.contains(item)
                else { continue }
                rows[place] = values
            }
        }
        guard !rows.isEmpty else { return }
        let contexts: [Int: String] = try contexts(of: rows)
        var waiting: [Int] = rows.keys.sorted { (contexts[$0] ?? "", $0) < (contexts[$1] ?? "", $1) }
        var counts: [String: Int] = [:]
        for depth in 0...Self.depthLimit where !waiting.isEmpty {
            let labels: [String?] = try waiting.map {
                try label(at: $0, rows, isForced: depth == Self.depthLimit)
            }
            for case (let place, let label?) in zip(waiting, labels) {
                counts[label, default: 0] += 1
                try give(place, "made:" + Digest.of(Data("\(label)\(counts[label] ?? 0)".utf8)).prefix(32))
            }
            waiting = zip(waiting, labels).filter { $1 == nil }.map(\.0)
        }
    }

    /// Once a store has downloaded, an entry that a user makes is a new one even if there was one like it.
    private func give(_ place: Int, _ name: String) throws {
        guard
            try naming.all[place].existence?.isMigration == true || session.state[.hasDownloaded] == nil
                || session.records[name] == nil
        else { return _ = try naming.name(at: place) }
        naming.names[place] = name
        naming.shared.insert(place)
    }

    /// Rows that are alike are numbered by what refers to them, since devices need not make them in one order.
    private func contexts(of rows: [Int: RowValues]) throws -> [Int: String] {
        var contexts: [Int: String] = [:]
        func note(_ row: Int64?, in modelClass: _ModelClass, _ context: String) {
            guard let place = naming.place(ofNewRow: row, in: modelClass) else { return }
            contexts[place] = min(contexts[place] ?? context, context)
        }
        func oldName(_ row: Int64?, in modelClass: _ModelClass) throws -> String {
            try naming.place(ofNewRow: row, in: modelClass) == nil
                ? naming.name(ofRow: row, in: modelClass) ?? "" : ""
        }
        for (place, edits) in naming.all.enumerated() where rows[place] != nil || !naming.isNew(place) {
            let values: RowValues = try rows[place] ?? RowValues(edits, in: session)
            let links: [RelationshipProperty] = edits.type.modelClass.toOnes
            let context: String =
                try oldName(edits.row, in: edits.type.modelClass)
                + links.map { try oldName(values[$0].integer, in: $0.destination) }.joined()
            for link in links { note(values[link].integer, in: link.destination, context) }
            for (end, pair) in edits.pairs {
                note(pair.other, in: end.destination, context)
                note(edits.row, in: end.owner, try oldName(pair.other, in: end.destination))
            }
        }
        return contexts
    }

    /// Returns `nil` if the row links to one that is still to be named. The two rows of a one-to-one include each other.
    private func label(at place: Int, _ rows: [Int: RowValues], isForced: Bool, isPartner: Bool = false)
        throws -> String?
    {
        guard let values = rows[place] else { return nil }
        let type: ModelType = values.edits.type
        let tied: [ModelProperty] = type.declared.ties.flatMap(\.attributes)
        var parts: [String: String] = ["": PermanentSpelling.string(type.name)]
        for attribute in type.modelClass.attributes
        where !tied.contains(attribute) && !attribute.isDrawn.load(ordering: .relaxed) {
            guard try !isDrawn(values[attribute], attribute, at: values.edits.existence?.firstTime ?? 0),
                let value = try? session.files.value(of: values[attribute], attribute)
            else { continue }
            parts[type.field(attribute).name] = PermanentSpelling.value(value)
        }
        for link in type.modelClass.toOnes where !values[link].isNull {
            let target: Int? = naming.place(ofNewRow: values[link].integer, in: link.destination).flatMap {
                rows[$0] == nil ? nil : $0
            }
            let part: String?
            if let target, link.isOneToOne {
                part = isPartner ? "" : try label(at: target, rows, isForced: isForced, isPartner: true)
            } else if let target {
                part = naming.names[target] ?? (isForced ? "" : nil)
            } else {
                part = try naming.name(ofRow: values[link].integer, in: link.destination) ?? ""
            }
            guard let part else { return nil }
            parts[type.field(link).name] = part
        }
        return PermanentSpelling.object(parts) { $0 }
    }

    /// A default counts as drawn too, so that a version which adds an attribute gives the same names.
    private func isDrawn(_ column: SQLValue, _ attribute: AttributeProperty, at time: Int64) throws -> Bool {
        switch (attribute.kind, column) {
        case (.uuid, _): true
        case (.text, .text(let text)) where UUID(uuidString: text) != nil: true
        case (.date, .real(let seconds))
        where abs((seconds + Date.timeIntervalBetween1970AndReferenceDate) * 1_000 - Double(time))
            < Self.present
            || abs(seconds - Date.timeIntervalSinceReferenceDate) * 1_000 < Self.present:
            true
        default: try column == attribute.defaultColumn() ?? .null
        }
    }
}
