import SwiftData

/// Finds what else holds a record that a cascade deleted, where its model is held through several relationships.
///
/// Say that one device deletes playlist P, and with it song X, while another adds X to album Q. Had the first known,
/// it would have spared X. So the cause lists the holders that it knew to have let go, and any other overrules it.
struct OtherHolders {
    /// A holder, and then its anchor if it needs one. A record that has not arrived has no content.
    private typealias Chain = [(name: String, content: RecordContent?)]

    let session: Session

    /// Whether a cause is one that another holder could overrule.
    func couldSpare(_ record: LocalRecord, from cause: RecordContent.Cause) -> Bool {
        heldEnd(of: record, onceNamed: cause.link) != nil
    }

    func spare(_ record: LocalRecord, from cause: RecordContent.Cause) throws -> Bool {
        let former: Set<String> = Set(cause.formerHolders)
        return try chains(of: record, besides: cause.link).contains { chain in
            chain.allSatisfy { name, content in
                guard let content, !content.isDeleted else { return false }
                return !former.contains(name) || content.spared.contains(cause.deletion)
            }
        }
    }

    /// The holders that the records still show for one whose row is gone, although the cascade through `link` took it.
    func former(of record: LocalRecord, besides link: String?, deleted: Set<String>) throws -> [String] {
        try chains(of: record, besides: link).compactMap { chain in
            let dead: String? = chain.first { deleted.contains($0.name) || $0.content?.isDeleted == true }?
                .name
            return dead ?? (chain.allSatisfy { $0.content != nil } ? chain.first?.name : nil)
        }.sorted()
    }

    /// The records that one holds through its own links.
    func held(by record: LocalRecord, _ type: ModelType) -> [String] {
        guard !session.types.heldEnds.isEmpty, !record.content.isDeleted else { return [] }
        return type.modelClass.toOnes.filter { toOne in
            session.types.heldEnds[toOne.destination.name]?.contains { $0.end === toOne.inverse } ?? false
        }
        .compactMap { record.content.fields[type.field($0)]?.link }
    }

    private func heldEnd(of record: LocalRecord, onceNamed link: String?) -> RelationshipProperty? {
        guard let ends = session.types.heldEnds[record.content.type],
            let property = session.types.models[record.content.type]?.property(onceNamed: link)
        else { return nil }
        return ends.first { $0.end === property }?.end
    }

    private func chains(of record: LocalRecord, besides link: String?) throws -> [Chain] {
        guard let taken = heldEnd(of: record, onceNamed: link) else { return [] }
        var chains: [Chain] = []
        for (end, anchor) in session.types.heldEnds[record.content.type] ?? [] where end !== taken {
            for name in try holders(of: record, through: end) {
                let content: RecordContent? = try session.records.record(named: name)?.content
                guard let anchor, let content, !content.isDeleted,
                    let type = session.types.models[anchor.owner.name]
                else {
                    chains.append([(name, content)])
                    continue
                }
                guard let above = content.fields[type.field(anchor)]?.link else { continue }
                chains.append([(name, content), (above, try session.records.record(named: above)?.content)])
            }
        }
        return chains
    }

    private func holders(of record: LocalRecord, through end: RelationshipProperty) throws -> Set<String> {
        var names: Set<String> = []
        if !end.isToMany, let type = session.types.models[record.content.type],
            let name = record.content.fields[type.field(end)]?.link
        {
            names.insert(name)
        }
        if let inverse = end.inverse, !inverse.isToMany {
            names.formUnion(
                try session.links.claims.claimants(of: record.name, by: (inverse.owner.name, inverse.name))
                    .map(\.record))
        }
        return names
    }
}
