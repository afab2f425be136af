import Foundation
import RowStore

/// Finds the transactions that a descriptor asks for.
///
/// The predicate is evaluated in memory. If it requires a token greater than some other, as it mostly does, the
/// transactions before that one are not read.
struct HistoryQuery {
    private let descriptor: HistoryDescriptor<DefaultHistoryTransaction>
    private let database: Database
    private var start = HistoryStart()

    init<T>(_ descriptor: HistoryDescriptor<T>, in database: Database) throws {
        guard let known = descriptor as? HistoryDescriptor<DefaultHistoryTransaction> else {
            throw SwiftDataError.invalidTransactionFetchRequest.because(
                "The store's history is not made of \(T.self). Use HistoryDescriptor<DefaultHistoryTransaction>."
            )
        }
        self.descriptor = known
        self.database = database
        (known.predicate?.expression as? any HistoryBound)?.narrow(&start)
    }

    var isForAll: Bool { descriptor.predicate == nil && descriptor.fetchLimit == 0 }

    func transactions(checkingToken: Bool) throws -> [DefaultHistoryTransaction] {
        let limit: Int = descriptor.fetchLimit == 0 ? .max : Int(clamping: descriptor.fetchLimit)
        var all: [DefaultHistoryTransaction] = []
        for store in database.stores {
            all += try database.read(from: store) { reader in
                try reader.atOneMoment {
                    if checkingToken { try checkToken(reader) }
                    return try matches(reader, limit: descriptor.sortBy.isEmpty ? limit : .max)
                }
            }
        }
        if database.stores.count > 1 { all.sort { $0.token < $1.token } }
        return Array((descriptor.sortBy.isEmpty ? all : all.sorted(using: descriptor.sortBy)).prefix(limit))
    }

    private func checkToken(_ reader: RowReader) throws {
        guard let token = start.token, let last = start.lastSkipped(in: reader.store),
            try last < reader.historyFloor() || reader.hasLostTransaction(token.transaction, at: token.time)
        else { return }
        throw SwiftDataError.historyTokenExpired.because(
            "The history no longer has all the transactions after the token. Read the models anew, and go on from the newest token."
        )
    }

    private func matches(_ reader: RowReader, limit: Int) throws -> [DefaultHistoryTransaction] {
        var found: [DefaultHistoryTransaction] = []
        let skipped: Int64 = max(start.lastID, start.lastSkipped(in: reader.store) ?? 0)
        let classes = try RowClasses(reader, in: database, historyAfter: skipped)
        try reader.forEachHistoryEntry(after: skipped, since: start.token?.time ?? .min) { entry in
            let transaction = try DefaultHistoryTransaction(entry, in: database, classes)
            if try descriptor.predicate?.evaluate(transaction) ?? true { found.append(transaction) }
            return found.count < limit
        }
        return found
    }
}

/// What a predicate says of where its matches start.
private struct HistoryStart {
    var token: DefaultHistoryToken?
    var includesToken: Bool = false
    /// No match has this number, or a lower one.
    var lastID: Int64 = 0

    /// The last transaction that the token rules out, if it is of this store.
    func lastSkipped(in store: Store) -> Int64? {
        token.flatMap { $0.store == store.identity.text ? $0.transaction &- (includesToken ? 1 : 0) : nil }
    }
}

/// A part of a predicate that may say where its matches start.
private protocol HistoryBound {
    func narrow(_ start: inout HistoryStart)
}

extension PredicateExpressions.Conjunction: HistoryBound {
    fileprivate func narrow(_ start: inout HistoryStart) {
        (lhs as? any HistoryBound)?.narrow(&start)
        (rhs as? any HistoryBound)?.narrow(&start)
    }
}

extension PredicateExpressions.Comparison: HistoryBound {
    fileprivate func narrow(_ start: inout HistoryStart) {
        typealias Member<Value> = PredicateExpressions.KeyPath<
            PredicateExpressions.Variable<DefaultHistoryTransaction>, Value
        >
        let isGreater: Bool = op == .greaterThan || op == .greaterThanOrEqual
        let isInclusive: Bool = op == .greaterThanOrEqual || op == .lessThanOrEqual
        let greater: Any = isGreater ? lhs : rhs
        let keyPath: AnyKeyPath? =
            (greater as? Member<DefaultHistoryToken>)?.keyPath ?? (greater as? Member<Int64>)?.keyPath
        // Whatever evaluates with no variable bound does not depend on the transaction.
        let bound: LHS.Output? =
            isGreater ? try? rhs.evaluate(PredicateBindings()) : try? lhs.evaluate(PredicateBindings())
        if keyPath == \DefaultHistoryTransaction.token, let token = bound as? DefaultHistoryToken {
            if start.token.map({ $0 < token }) ?? true {
                start.token = token
                start.includesToken = isInclusive
            }
        } else if keyPath == \DefaultHistoryTransaction.transactionIdentifier, let id = bound as? Int64,
            id > 0
        {
            start.lastID = max(start.lastID, id - (isInclusive ? 1 : 0))
        }
    }
}
