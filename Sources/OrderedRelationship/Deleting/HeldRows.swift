import SwiftData

/// The models that were deleted through the context, and whose rows still count in their lists.
///
/// Xcode's template deletes with `for index in offsets { context.delete(list.items[index]) }`. If A left `A B C D` at
/// once, the offsets 0 and 1 would take A and C. So a deleted row keeps its place until the save, the list's next edit
/// or the end of the main actor's turn. A view is never shown one.
///
/// Deletions are numbered as they are noticed. To release those so far is to remember the next number.
final class HeldRows {
    private struct Hold {
        let model: AnyObject
        let number: Int
    }

    /// Whether the store tells of each deletion. If not, they are looked for among its deleted models.
    var isTold: Bool = false
    /// Whether a read has nothing to do here. It is the one thing that most reads look at.
    private(set) var isIdle: Bool = false
    private var holds: [ObjectIdentifier: Hold] = [:]
    /// The latest deletions, which go into `holds` only if a list is read.
    private var unfiled: [AnyObject] = []
    private var nextNumber: Int = 0
    private var firstHeld: Int = 0
    private var firstHeldByList: [ListKey: Int] = [:]
    private var isPassingOver: Bool = false
    /// Until a list has been read, nobody can be counting its rows.
    private var hasBeenRead: Bool = false
    private var turn: MainTurn?

    var isEmpty: Bool { firstHeld == nextNumber }

    /// Hears from the store of a model that is about to be deleted.
    func note(_ model: AnyObject) {
        guard hasBeenRead, !isPassingOver else { return }
        if turn?.hasEnded == true { forgetAll() }
        if isEmpty { turn = MainTurn.current }
        isIdle = false
        unfiled.append(model)
        nextNumber += 1
    }

    /// Releases the deletions of the main actor's earlier turns. Returns the present turn if this is its first call.
    @discardableResult
    func keepToThisTurn(in context: ModelContext) -> MainTurn? {
        hasBeenRead = true
        guard !isTold else {
            if !isEmpty && turn?.hasEnded == true { forgetAll() }
            isIdle = isEmpty
            return nil
        }
        let present: MainTurn? = MainTurn.current
        guard present !== turn else { return nil }
        turn = present
        releaseAll(in: context)
        return present
    }

    /// Looks for deletions that the store did not tell of, and returns whether it found any.
    @discardableResult
    func catchUp(with context: ModelContext, holding: Bool = true) -> Bool {
        guard !isTold else { return false }
        let known: [ObjectIdentifier: Hold] = holds
        var hasFound: Bool = false
        holds = [:]
        for model in context.deletedModelsArray {
            let old: Hold? = known[ObjectIdentifier(model)]
            holds[ObjectIdentifier(model)] = old ?? Hold(model: model, number: holding ? nextNumber : -1)
            hasFound = hasFound || old == nil
        }
        if hasFound && holding { nextNumber += 1 }
        if holds.isEmpty { forgetAll() }
        return hasFound
    }

    /// Runs a list's own deletions, which take their rows at once.
    func passingOver(in context: ModelContext, _ body: () -> Void) {
        catchUp(with: context)
        isPassingOver = true
        body()
        isPassingOver = false
        catchUp(with: context, holding: false)
    }

    /// Whether a deletion may have been taken back or saved, where only looking again can tell.
    var mayBeStale: Bool { !isTold && !holds.isEmpty }

    func isHeld(_ model: AnyObject, in list: ListKey) -> Bool {
        file()
        return holds[ObjectIdentifier(model)].map { $0.number >= firstNumber(in: list) } ?? false
    }

    func models(heldIn list: ListKey) -> [AnyObject] {
        file()
        let first: Int = firstNumber(in: list)
        return holds.values.filter { $0.number >= first }.map(\.model)
    }

    func release(in list: ListKey) {
        if !isEmpty { firstHeldByList[list] = nextNumber }
    }

    func releaseAll(in context: ModelContext) {
        guard !isTold else { return forgetAll() }
        catchUp(with: context)
        firstHeld = nextNumber
        firstHeldByList = [:]
    }

    func forgetAll() {
        holds = [:]
        unfiled = []
        firstHeld = nextNumber
        firstHeldByList = [:]
    }

    private func firstNumber(in list: ListKey) -> Int {
        firstHeldByList[list] ?? firstHeld
    }

    private func file() {
        guard !unfiled.isEmpty else { return }
        for (number, model) in zip((nextNumber - unfiled.count)..., unfiled) {
            holds[ObjectIdentifier(model)] = Hold(model: model, number: number)
        }
        unfiled = []
    }
}
