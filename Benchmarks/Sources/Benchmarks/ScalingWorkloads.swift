import Foundation
import OrderedRelationship
import SwiftData

/// One piece of work, timed at each size of list.
struct Curve {
    static let sizes: [Int] = [1_000, 10_000, 100_000, 1_000_000]

    let work: String
    let form: String
    let seconds: [Double]
    /// The highest ratio of the last time to the first that meets the target.
    let limit: Double

    /// Takes turns between the sizes, and keeps each one's median.
    static func measuring(_ work: String, form: String, limit: Double, _ run: (_ size: Int) throws -> Double)
        rethrows -> Curve
    {
        let rounds: [[Double]] = try (0..<21).map { _ in try sizes.indices.map(run) }
        return Curve(
            work: work, form: form, seconds: sizes.indices.map { size in median(rounds.map { $0[size] }) },
            limit: limit)
    }
}

/// How a list's costs grow with its length.
enum ScalingWorkloads<Owner: ListOwner> {
    private static var batch: Int { 100 }

    /// Each time is that of one call, at a random offset.
    static func loaded() throws -> [Curve] {
        let contexts: [ModelContext] = try Curve.sizes.map { _ in try ScratchStore.inMemory(Owner.self) }
        let lists: [OrderedList<Owner.Item>] = try zip(Curve.sizes, contexts).map {
            try Owner.filled($0, in: $1).list
        }
        func curve(
            _ work: String, _ call: (OrderedList<Owner.Item>, Owner.Item, _ from: Int, _ to: Int) -> Void
        ) throws -> Curve {
            try .measuring(work, form: Owner.form, limit: 3) { size in
                let list: OrderedList<Owner.Item> = lists[size]
                let count: Int = Curve.sizes[size]
                try check(list.count == count, work)
                let calls: [(Owner.Item, Int, Int)] = (0..<batch).map {
                    (Owner.makeItem($0), .random(in: 0..<count - batch), .random(in: 0..<count))
                }
                let seconds: Double = timed { for (item, from, to) in calls { call(list, item, from, to) } }
                    .seconds
                try check(work == "Count" || contexts[size].hasChanges, work)
                list.delete(atOffsets: IndexSet(count..<count + batch))
                list.append(contentsOf: (list.count..<count).map(Owner.makeItem))
                try contexts[size].save()
                return seconds / Double(batch)
            }
        }
        return try [
            curve("Move") { list, _, from, to in list.move(fromOffsets: [from], toOffset: to) },
            curve("Insert") { list, item, _, to in list.insert(item, at: to) },
            curve("Append") { list, item, _, _ in list.append(item) },
            curve("Remove") { list, _, from, _ in list.remove(atOffsets: [from]) },
            curve("Count") { list, _, _, _ in precondition(list.count > 0) },
        ]
    }

    /// Each time is from a newly opened file, and includes fetching the owner and the anchor. Saving is left out.
    static func cold() throws -> [Curve] {
        let stores: [(store: ScratchStore, ids: [PersistentIdentifier])] = try Curve.sizes.map { count in
            let store = try ScratchStore(Owner.self)
            let context: ModelContext = try store.open()
            let ids: [PersistentIdentifier] = try Owner.filled(count, in: context).list.map(
                \.persistentModelID)
            return withExtendedLifetime(context) { (store, ids) }
        }
        func curve(
            _ work: String, _ call: (OrderedList<Owner.Item>, _ page: OrderedList<Owner.Item>, Int) -> Bool
        ) throws -> Curve {
            try .measuring(work, form: Owner.form, limit: 2) { size in
                let context: ModelContext = try stores[size].store.open()
                let offset: Int = .random(in: 0..<Curve.sizes[size] - 50)
                let run: (seconds: Double, result: Bool) = try timed {
                    let list: OrderedList<Owner.Item> = try context.fetch(FetchDescriptor<Owner>())[0].list
                    let anchor: Owner.Item? = context.model(for: stores[size].ids[offset]) as? Owner.Item
                    return call(list, list.page(after: anchor, limit: 50), offset)
                }
                try check(run.result && context.hasChanges != work.contains("read"), work)
                return run.seconds
            }
        }
        return try [
            curve("Cold: read a page of 50") { _, page, offset in
                page.map(Owner.name) == (offset + 1...offset + 50).map(label)
            },
            curve("Cold: move within a page") { _, page, _ in
                page.move(fromOffsets: [3], toOffset: 40)
                return true
            },
            curve("Cold: append") { list, _, _ in
                list.append(Owner.makeItem(0))
                return true
            },
        ]
    }
}
