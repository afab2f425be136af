import Foundation
import ModelSync
import SwiftData

/// Knows what each device's user saw and did, and nothing of how sync works. It says what a result gets wrong.
@MainActor struct PantryOracle {
    typealias Slot = PantryView.Slot

    /// A value that a user gave. An undo, or a move back, can give the same one again.
    private struct Write {
        let value: String
        let device: Int
        var isReplaced = false
    }

    /// A row that a user deleted, either itself or with the list that showed it.
    private struct Deletion {
        let device: Int
        let owner: String?
        var isTakenBack = false
    }

    nonisolated static let tags = ["x", "y", "x"]
    static let schemas = [Schema(versionedSchema: PantryV1.self), Schema(versionedSchema: PantryV2.self)]

    /// The boxes that a stage has turned into stickers.
    var staged: Set<String> = []
    private var writes: [Slot: [Write]] = [:]
    private var deletions: [String: [Deletion]] = [:]
    private var created: Set<String> = []
    private var broughtBack: Set<String> = []
    /// By jar: the label that was saved last. It is `nil` once an undo has touched that.
    private var lastLabels: [String: String?] = [:]
    private var unsavedLabels: [Int: [String: String]] = [:]

    /// Notes what a user's action changed on its device.
    mutating func note(from old: PantryView, to new: PantryView, on device: Int, isUndo: Bool = false) {
        let (before, after) = (Set(old.stored), Set(new.stored))
        for name in before.subtracting(after) {
            let owner = old[name, .owner].flatMap { after.contains($0) ? nil : $0 }
            deletions[name, default: []].append(Deletion(device: device, owner: owner))
        }
        for name in after.subtracting(before) where !created.insert(name).inserted && isUndo {
            broughtBack.insert(name)
            for index in deletions[name]?.indices ?? 0..<0 where deletions[name]?[index].device == device {
                deletions[name]?[index].isTakenBack = true
            }
        }
        for (slot, value) in new.values where old.values[slot] != value {
            guard let replaced = old.values[slot] else {
                // A row that comes back has the values that it had, and one that an undo also moves may have others.
                if writes[slot]?.contains(where: { $0.value == value }) != true {
                    writes[slot, default: []].append(Write(value: value, device: -1))
                }
                continue
            }
            var all = writes[slot] ?? []
            // What a stage or a default gave is in no one's actions.
            if !all.contains(where: { $0.value == replaced }) {
                all.append(Write(value: replaced, device: -1))
            }
            let candidates = all.indices.filter { all[$0].value == replaced }
            for index in candidates
            where candidates.count == 1 || all[index].device == device || all[index].device < 0 {
                all[index].isReplaced = true
            }
            writes[slot] = all + [Write(value: value, device: device)]
            guard slot.field == .label else { continue }
            if isUndo {
                lastLabels[slot.name] = .some(nil)
            } else {
                unsavedLabels[device, default: [:]][slot.name] = value
            }
        }
    }

    mutating func noteSave(on device: Int) {
        for (jar, label) in unsavedLabels.removeValue(forKey: device) ?? [:]
        where lastLabels[jar] != .some(nil) {
            lastLabels[jar] = label
        }
    }

    /// Checks a device at any moment: no value that its own user replaced is back.
    func faults(meanwhile view: PantryView, on device: Int) -> [String] {
        view.values.compactMap { slot, value in
            let all = writes[slot] ?? []
            guard let own = all.lastIndex(where: { $0.device == device }), slot.field != .owner,
                all.count(where: { $0.value == value }) == 1,
                all[..<own].contains(where: { $0.value == value && $0.device == device && $0.isReplaced })
            else { return nil }
            return "\(slot.name) has its replaced \(slot.field) again, for a while"
        }
    }

    /// Checks what the devices show, and the server has, once all have synced.
    func faults(_ views: [PantryView], server: [SyncRecord], clocksAreRight: Bool) -> [String] {
        let view = views.first { !$0.stickers.isEmpty } ?? views[0]
        let stored = Set(view.stored)
        var faults: [String] = []
        if !views.allSatisfy({ $0 == view || $0 == view.common }) { faults.append("the devices disagree") }
        if stored.count < view.stored.count
            || Set(view.lists.values.joined()).count < view.lists.values.joined().count
        {
            faults.append("a row is doubled")
        }
        for name in created.subtracting(stored) where !isDeleted(name) { faults.append("\(name) is lost") }
        for name in stored where !name.hasPrefix("S") && view[name, .owner] == nil {
            faults.append("\(name) is in no list")
        }
        for name in stored where name.hasPrefix("J") && !broughtBack.contains(name) {
            if deletions[name]?.contains(where: { $0.owner == nil }) == true {
                faults.append("\(name) is back")
            }
        }
        for (slot, value) in view.values where !couldBeFinal(value, slot) {
            faults.append("\(slot.name) has a replaced or torn \(slot.field)")
        }
        for case (let jar, let label?) in lastLabels where clocksAreRight && stored.contains(jar) {
            if view[jar, .label] != label { faults.append("\(jar) has an earlier label") }
        }
        for (box, texts) in view.stickers where texts != Self.tags {
            // A stage passes over a box that is deleted just then, and a sticker that a deletion saw stays deleted.
            let isWhole = staged.contains(box) && deletions[box] == nil
            if isWhole || texts.count > Self.tags.count { faults.append("\(box) has the stickers \(texts)") }
        }
        let text = server.map { String(decoding: $0.body, as: UTF8.self) }.joined()
        for name in created.subtracting(stored) where text.contains("\"t:\(name)\"") {
            faults.append("the server has the deleted \(name)")
        }
        return faults
    }

    private func couldBeFinal(_ value: String, _ slot: Slot) -> Bool {
        let all = writes[slot] ?? []
        // The first values of a row that each device makes for itself, and a stage's, lose to any user's.
        let isUnwritten = slot.field == .weight || (slot.name == "B" && slot.field == .place)
        if isUnwritten && !all.contains(where: { $0.value == value && $0.device >= 0 }) {
            return all.allSatisfy { $0.device < 0 }
        }
        return all.contains { $0.value == value && !$0.isReplaced }
    }

    /// Whether a user deleted a row itself, or a list that showed it and that no one has moved it out of.
    private func isDeleted(_ name: String) -> Bool {
        (deletions[name] ?? []).contains { deletion in
            !deletion.isTakenBack
                && deletion.owner.map { couldBeFinal($0, Slot(name: name, field: .owner)) } != false
        }
    }
}
