import SwiftDataSQLite

/// Carries a store's history from one layout to another: what is renamed gets its new name, and what is dropped goes.
///
/// Otherwise an earlier change would be missed, or taken for one of another property that now has the name.
struct HistoryRewrite {
    /// For each entity that stays, the new name of each property that stays.
    private var names: [String: [String: String]] = [:]
    /// For each table of pairs that stays one, its new place, as seen from the end that the old table is named for.
    private var pairs: [String: Edges] = [:]
    private let moves: [MovedLinks]
    private var isNeeded: Bool

    init(from old: StoreLayout, to new: StoreLayout) {
        moves = MovedLinks.all(from: old, to: new)
        isNeeded = !moves.isEmpty
        for before in old.entities {
            guard let entity = new[before.name] else {
                isNeeded = true
                continue
            }
            var kept: [String: String] = [:]
            for (name, source) in entity.attributes.sources(among: before.attributes) {
                kept[source.name] = name
            }
            let sources: [String: StoreLayout.Relationship] = entity.relationships.sources(
                among: before.relationships)
            for relationship in entity.relationships {
                guard let source = sources[relationship.name], source.destination == relationship.destination
                else { continue }
                if source.isToMany == relationship.isToMany { kept[source.name] = relationship.name }
                let from: Edges = old.edges(of: source, in: entity.name)
                let to: Edges = new.edges(of: relationship, in: entity.name)
                guard from.isPairTable, to.isPairTable else { continue }
                pairs[from.table] = from.storage == .pairs ? to : to.reversed
                if from != to { isNeeded = true }
            }
            if before.properties.contains(where: { kept[$0.name] != $0.name }) { isNeeded = true }
            names[entity.name] = kept
        }
    }

    func apply(to transaction: Transaction) throws {
        guard isNeeded, let table = transaction.store.history.storage as? HistoryTable else { return }
        // A damaged entry stays as it is, for the integrity check to report.
        try table.rewrite(through: transaction.connection) { (try? rewritten($0)) ?? $0 }
    }

    private func rewritten(_ entry: [UInt8]) throws -> [UInt8] {
        var reader = HistoryReader(entry)
        var writer = HistoryWriter()
        // The author, the program and the process.
        writer.write(try reader.value())
        writer.write(try reader.text())
        writer.write(try reader.text())
        var sections: [HistorySection] = []
        while !reader.isAtEnd { sections.append(try HistorySection(from: &reader)) }
        for section in sections.compactMap(rewritten) + moves.flatMap({ $0.sections(replacing: sections) }) {
            section.write(to: &writer)
        }
        return writer.bytes
    }

    private func rewritten(_ old: HistorySection) -> HistorySection? {
        var section: HistorySection = old
        if old.kind == .pairs {
            guard let edges = pairs[old.table] else { return nil }
            section.table = edges.table
            if edges.storage == .inversePairs {
                section.rows = old.targets
                section.targets = old.rows
            }
        } else {
            guard let kept = names[old.table] else { return nil }
            section.columns = old.columns.compactMap { kept[$0] }
            if section.columns.isEmpty && (old.kind == .updated || old.kind == .linkTargets) { return nil }
            section.values = zip(old.columns, old.values).compactMap { kept[$0] == nil ? nil : $1 }
        }
        return section
    }
}
