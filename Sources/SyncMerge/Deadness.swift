/// Works out which records are dead. That is never stored, so it cannot depend on the order in which records arrive.
///
/// A record is dead if it was deleted, or if it has a mark that holds. A mark holds until there is evidence that the parent
/// escaped the cascade, so records that are still on their way bring nothing back.
///
/// Say that a phone deletes playlist P. It marks entry E's link to P, and song X's link to E. Meanwhile a tablet moves E
/// to Q. That link is later than the marked one, so E lives. X's mark names the link that E had, and E now has another, so
/// X lives too.
package struct Deadness {
    /// Asks whether a cascade still reaches a parent.
    private struct Question: Hashable {
        let parent: String
        /// The stamp that this cascade gave the parent's mark.
        let mark: Stamp
        let isMoved: Bool

        /// A parent that was kept is still reached by this cascade, and by a later mark that has replaced this one's. But the
        /// mark that a move has carried along may be from any other, which says nothing about the child.
        func counts(_ above: CascadeMark, in record: Record) -> Bool {
            above.stamp > record.existence.floor || (isMoved ? above.stamp == mark : above.stamp >= mark)
        }
    }

    private let lookUp: (String) throws -> Record?
    private var answers: [Question: Bool] = [:]

    /// It remembers its answers, so make a new one after any record has changed.
    package init(lookUp: @escaping (_ name: String) throws -> Record?) {
        self.lookUp = lookUp
    }

    package mutating func isDead(_ record: Record) throws -> Bool {
        try record.existence.isDeleted || !linksThatTake(record).isEmpty
    }

    /// The fields whose marks hold, and which no keeping has overruled.
    package mutating func linksThatTake(_ record: Record) throws -> [String] {
        var fields: [String] = []
        for (name, cell) in record.cells {
            if let mark = cell.mark, mark.stamp > record.existence.floor, try holds(mark) {
                fields.append(name)
            }
        }
        return fields.sorted()
    }

    /// Looks upwards for a deletion. A cycle of marks has none.
    private mutating func holds(_ first: CascadeMark) throws -> Bool {
        var waiting: [(mark: CascadeMark, asker: Question?)] = [(first, nil)]
        var askers: [Question: Question?] = [:]
        while let (mark, asker) = waiting.popLast() {
            guard let (question, parent) = try question(raisedBy: mark), answers[question] != true else {
                var next: Question? = asker
                while let answered = next {
                    answers[answered] = true
                    next = askers[answered] ?? nil
                }
                return true
            }
            guard answers[question] == nil, askers[question] == nil else { continue }
            askers[question] = .some(asker)
            for above in parent.cells.values.compactMap(\.mark) where question.counts(above, in: parent) {
                waiting.append((above, question))
            }
        }
        for question in askers.keys { answers[question] = false }
        return false
    }

    /// Returns `nil` if the mark holds whatever is above its parent.
    private func question(raisedBy mark: CascadeMark) throws -> (Question, Record)? {
        guard let name = mark.parent, let floor = mark.parentMark, let parent = try lookUp(name),
            !parent.existence.isDeleted
        else { return nil }
        guard let seen = mark.markedLink else {
            return (Question(parent: name, mark: floor, isMoved: false), parent)
        }
        guard let link = parent.cells[seen.field],
            link.stamp > seen.stamp || (link.stamp == seen.stamp && link.mark?.stamp ?? .zero >= floor)
        else { return nil }
        return (Question(parent: name, mark: floor, isMoved: link.stamp > seen.stamp), parent)
    }
}

extension CascadeMark {
    /// Whether the parent's to-one that the cascade came through has since been pointed away from a record.
    package func isReleased(_ name: String, by parent: Record) -> Bool {
        guard let through, let link = parent.cells[through.field] else { return false }
        return link.stamp > through.stamp && link.value.link != name
    }
}
