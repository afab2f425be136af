/// A relationship whose links get a new column or table of pairs, and so need new sections in the history.
struct MovedLinks {
    /// Where the history has a relationship's changes.
    private struct Place {
        /// The entity, or the table of pairs.
        let table: String
        /// `nil` for a table of pairs.
        let column: String?
        /// Whether the sections' rows are the relationship's targets.
        var isReversed: Bool

        init(_ relationship: StoreLayout.Relationship, of entity: String, in layout: StoreLayout) {
            let edges: Edges = layout.edges(of: relationship, in: entity)
            isReversed = edges.storage == .inverseColumn || edges.storage == .inversePairs
            table = edges.isPairTable ? edges.table : isReversed ? relationship.destination : entity
            column = edges.isPairTable ? nil : isReversed ? relationship.inverse : relationship.name
        }
    }

    private let old: Place
    private let new: Place

    /// It leaves out a column that stays one, and a table of pairs that stays one, which only need their new names.
    static func all(from old: StoreLayout, to new: StoreLayout) -> [MovedLinks] {
        func source(of name: String?, in entity: String, to destination: String) -> StoreLayout.Relationship?
        {
            let sources: [String: StoreLayout.Relationship]? = new[entity]?.relationships.sources(
                among: old[entity]?.relationships ?? [])
            return name.flatMap { sources?[$0] }.flatMap { $0.destination == destination ? $0 : nil }
        }
        var moves: [MovedLinks] = []
        for entity in new.entities {
            for relationship in entity.relationships {
                let place = Place(relationship, of: entity.name, in: new)
                guard !place.isReversed else { continue }
                let own: StoreLayout.Relationship? = source(
                    of: relationship.name, in: entity.name, to: relationship.destination)
                if let own {
                    let from = Place(own, of: entity.name, in: old)
                    let stays: Bool = place.column == nil ? from.column == nil : !own.isToMany
                    if !stays { moves.append(MovedLinks(old: from, new: place)) }
                }
                guard
                    let far = source(of: relationship.inverse, in: relationship.destination, to: entity.name),
                    own?.inverse != far.name
                else { continue }
                var from = Place(far, of: relationship.destination, in: old)
                from.isReversed.toggle()
                if from.column != nil || place.column != nil {
                    moves.append(MovedLinks(old: from, new: place))
                }
            }
        }
        return moves
    }

    /// The sections that list, in the new place, the rows at both ends that an entry lists in the old.
    func sections(replacing entry: [HistorySection]) -> [HistorySection] {
        let own: [HistorySection] = entry.filter { $0.table == old.table }
        var rows: [Int64] = own.filter { $0.kind == .pairs }.flatMap(\.rows)
        var targets: [Int64] = own.flatMap(\.targets)
        if let column = old.column {
            rows = own.filter { $0.kind == .updated && $0.columns.contains(column) }.flatMap(\.rows)
            targets = own.filter { $0.kind == .linkTargets && $0.columns == [column] }.flatMap(\.rows)
            // The link then came or went with its row. Any such row will do, since none of them counts as updated.
            if rows.isEmpty {
                rows = own.first { $0.kind == .inserted || $0.kind == .deleted }?.rows.suffix(1) ?? []
            }
        }
        guard !rows.isEmpty, !targets.isEmpty else { return [] }
        if old.isReversed { swap(&rows, &targets) }
        if let column = new.column {
            return [
                HistorySection(.updated, table: new.table, columns: [column], rows: rows),
                HistorySection(.linkTargets, table: new.table, columns: [column], rows: targets),
            ]
        }
        // A column's sections do not say which row had which target. The history reports only the ends of a pair.
        let offsets: Range<Int> = 0..<max(rows.count, targets.count)
        return [
            HistorySection(
                .pairs, table: new.table, rows: offsets.map { rows[$0 % rows.count] },
                targets: offsets.map { targets[$0 % targets.count] })
        ]
    }
}
