import Foundation
import SwiftData

/// A ``RowSource`` for all of a context's models of a type, of which some have keys and the rest only legacy values.
///
/// It fetches each kind in its own order, and merges the two.
struct AdoptedRows<Item: PersistentModel>: RowSource {
    let session: ListSession
    let form: OwnerlessForm<Item>
    let sort: LegacySort<Item>

    /// A missing value, or one that is not a number, sorts at one end or the other. So do most malformed keys.
    var isOrdered: Bool {
        [true, false].allSatisfy {
            keyedRows(from: nil, isForward: $0, limit: 1)?.contains(where: \.isKeyless) == false
                && legacyRows(from: nil, isForward: $0, limit: 1)?.allSatisfy(canPlace) == true
        }
    }

    var count: Int? { session.count(FetchDescriptor<Item>()) }

    func rows(from edge: Row?, isForward: Bool, limit: Int) -> [Row]? {
        guard let keyed = keyedRows(from: edge, isForward: isForward, limit: limit),
            let legacy = legacyRows(from: edge, isForward: isForward, limit: limit)
        else { return nil }
        let all: [Row] = (keyed + legacy).sorted { isForward ? form.precedes($0, $1) : form.precedes($1, $0) }
        return Array(all.prefix(limit))
    }

    func haveEqualKeys(_ lhs: Row, _ rhs: Row) -> Bool { lhs.position == rhs.position }

    func canPlace(_ row: Row) -> Bool { !row.isKeyless || (row.kind == .legacy && row.key.isEmpty) }

    private func keyedRows(from edge: Row?, isForward: Bool, limit: Int) -> [Row]? {
        let source = FetchedRows(
            session: session, form: form, scope: Condition.isEmpty(form.column.key).negated, visible: nil,
            key: .text(form.column.key), prefetched: [])
        return source.rows(
            from: edge?.position.map { Row(form, item: form, at: $0) }, isForward: isForward, limit: limit)
    }

    private func legacyRows(from edge: Row?, isForward: Bool, limit: Int) -> [Row]? {
        let range: Condition<Item>? = edge.map {
            sort.reaching($0.order, isForward ? .greaterThanOrEqual : .lessThanOrEqual)
        }
        var descriptor = FetchDescriptor(
            predicate: Condition.all(.isEmpty(form.column.key), range),
            sortBy: [sort.descriptor(isForward ? .forward : .reverse)])
        descriptor.fetchLimit = limit
        return session.fetch(descriptor)?.map(form.column.row)
    }
}
