import RowStore
import SwiftData
import SyncMerge

/// The kinds of record that a store has.
struct RecordTypes {
    /// By entity name.
    let models: [String: ModelType]
    /// By each type that their records have had.
    let pairs: [String: PairType]
    let formerNames: FormerNames

    /// In an order that is the same in every run.
    var orderedModels: [ModelType] { models.values.sorted { $0.name < $1.name } }

    var orderedPairs: [PairType] {
        pairs.filter { $0 == $1.spellings[0].type }.sorted { $0.key < $1.key }.map(\.value)
    }

    /// - Parameters:
    ///   - versions: The classes of each known version of the models, and last those of the present one.
    ///   - stored: The former names that the store remembers.
    ///   - rules: What the replica goes by.
    init(versions: [[_ModelClass]], stored: FormerNames, rules: any SyncRules) throws {
        let classes: [_ModelClass] = versions.last ?? []
        let planned: FormerNames = versions.reduce(FormerNames()) { $0.advanced(to: $1) }
        let former: FormerNames = rules.honoured(stored.advanced(to: classes).merging(planned))
        formerNames = former
        models = Dictionary(
            uniqueKeysWithValues: try classes.map {
                ($0.name, ModelType($0, former: former, declared: try rules.declarations(of: $0)))
            })
        let all: [PairType] = classes.flatMap(\.relationships).filter { $0.edges.storage == .pairs }.map {
            PairType($0, former: former)
        }
        pairs = Dictionary(all.flatMap { pair in pair.spellings.map { ($0.type, pair) } }) { first, _ in first
        }
    }

    func identifier(of record: LocalRecord?, in store: Store) -> PersistentIdentifier? {
        guard let record, record.isShown, let row = record.row else { return nil }
        return models[record.type]?.concreteClass(of: record.content)?.identifier(ofRow: row, in: store)
    }
}

/// How the pairs of one many-to-many are records. Devices that make the same pair make the same record.
struct PairType {
    /// The type that some version of the models gives the records. It is named for one end, which a rename can change.
    struct Spelling: Equatable {
        let type: String
        /// Whether the record's owner is the target of ``PairType/toMany``.
        let isReversed: Bool
    }

    static let ownerField = Field("owner")
    static let targetField = Field("target")

    /// The end that the table of pairs is named for.
    let toMany: RelationshipProperty
    /// The first is by the oldest names, and is the one that is written.
    let spellings: [Spelling]

    init(_ toMany: RelationshipProperty, former: FormerNames) {
        func paths(_ end: RelationshipProperty?) -> [(entity: String, name: String)] {
            end.map { end in (former[end].reversed() + [end.name]).map { (end.owner.name, $0) } } ?? []
        }
        self.toMany = toMany
        var spellings: [Spelling] = []
        for own in paths(toMany) {
            for far in paths(toMany.inverse === toMany ? nil : toMany.inverse).map(Optional.some) + [nil] {
                guard far != nil || toMany.inverse == nil || toMany.inverse === toMany else { continue }
                let reversed: (entity: String, name: String)? = far.flatMap { $0 < own ? $0 : nil }
                let end: (entity: String, name: String) = reversed ?? own
                let spelling = Spelling(type: "\(end.entity).\(end.name)", isReversed: reversed != nil)
                if !spellings.contains(spelling) { spellings.append(spelling) }
            }
        }
        self.spellings = spellings
    }

    /// The names of the records that can stand for a pair, one for each spelling.
    func names(_ owner: String, _ target: String) -> [String] {
        spellings.map { "pair:\($0.type):" + ($0.isReversed ? "\(target):\(owner)" : "\(owner):\(target)") }
    }

    /// A new record for a pair, under the first spelling.
    func record(_ owner: String, _ target: String) -> Record {
        let ends: [String] = spellings[0].isReversed ? [target, owner] : [owner, target]
        return Record(
            type: spellings[0].type,
            cells: [
                Self.ownerField.name: Cell(.link(ends[0]), .zero),
                Self.targetField.name: Cell(.link(ends[1]), .zero),
            ])
    }

    /// The ends of a record, as ``toMany`` sees them.
    func ends(of record: Record) -> (owner: String, target: String)? {
        guard let owner = record[Self.ownerField]?.value.link,
            let target = record[Self.targetField]?.value.link
        else { return nil }
        return spellings.contains(Spelling(type: record.type, isReversed: true))
            ? (target, owner) : (owner, target)
    }
}
