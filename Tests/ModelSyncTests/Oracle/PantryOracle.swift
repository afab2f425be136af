import Foundation
import ModelSync
import SwiftData

/// Knows what each device's user saw and did, and nothing of how sync works. It says what a result gets wrong.
@MainActor struct PantryOracle {
    typealias Slot = PantryView.Slot

    /// A value that a user saved. An undo, or a move back, can give the same one again.
    private struct Write {
        let value: String
        /// `nil` for a row's first value, or a stage's.
        let device: Int?
        /// Whether edits that cancelled each other before their save gave it. That writes nothing, unless another device's
        /// value arrived meanwhile.
        var mayBeNoChange = false
        /// The devices whose users saw it, and saved another.
        var replacers: Set<Int> = []

        var isReplaced: Bool { !replacers.isEmpty }
    }

    /// A row that a user deleted, either itself or with the list that showed it.
    private struct Deletion {
        let device: Int
        let owner: String?
        var isTakenBack = false
        /// Whether an unsaved undo had restored the row. The two cancel out, and the earlier deletion stands.
        var cancelsUndo = false
    }

    /// What a device's user has done since the last save.
    private struct Draft {
        var values: [Slot: (from: String, to: String)] = [:]
        var deletions: [String: Deletion] = [:]
        var restored: Set<String> = []
        var made: Set<String> = []
        /// The rows that an undo restored and that went again, with their unsaved edits.
        var discarded: Set<String> = []
        var undoneLabels: Set<String> = []
    }

    nonisolated static let tags = ["x", "y", "x"]
    static let schemas = [Schema(versionedSchema: PantryV1.self), Schema(versionedSchema: PantryV2.self)]

    /// The boxes that a stage has turned into stickers.
    var staged: Set<String> = []
    var broughtBack: Set<String> = []
    private var drafts: [Int: Draft] = [:]
    private var writes: [Slot: [Write]] = [:]
    private var deletions: [String: [Deletion]] = [:]
    private var created: Set<String> = []
    private var deletedBy: [String: Set<Int>] = [:]
    private var removedDuringSync: [String: Set<Int>] = [:]
    private var makers: [String: Int] = [:]
    /// By jar: the label that was saved last. It is `nil` if an undo may have made that no change.
    private var lastLabels: [String: String?] = [:]

    /// Notes what a user's action changed on its device.
    mutating func note(from old: PantryView, to new: PantryView, on device: Int, isUndo: Bool = false) {
        var draft = drafts[device] ?? Draft()
        let before = Set(old.stored)
        let after = Set(new.stored)
        let wasUnsaved = Set(draft.deletions.keys)
        for name in before.subtracting(after) {
            if draft.restored.remove(name) != nil {
                // The row goes again before it was ever saved, so the deletion that there was still stands.
                draft.discarded.insert(name)
                if isUndo
                    && deletions[name]?.contains(where: { $0.device == device && !$0.isTakenBack }) == true
                {
                    continue
                }
            }
            // An undo or a redo deletes a row by itself only if its user had made it, or deleted it.
            let isOwn = makers[name] == device || deletedBy[name]?.contains(device) == true
            guard !isUndo || isOwn || old[name, .owner] != nil else { continue }
            deletedBy[name, default: []].insert(device)
            draft.deletions[name] = Deletion(
                device: device,
                owner: old[name, .owner].flatMap {
                    new.count(of: $0) < old.count(of: $0) || !after.contains($0) ? $0 : nil
                },
                cancelsUndo: draft.discarded.contains(name))
        }
        // Until it is saved, a row that an undo restored shows beside the one that sync has brought back.
        for owner in before.subtracting(after) {
            for name in draft.restored.intersection(old.lists[owner] ?? []) {
                draft.deletions[name] = Deletion(device: device, owner: owner)
            }
        }
        // An unsaved move puts a row in a list, even if a deletion that has arrived since hides the row until the save.
        for (slot, change) in draft.values where slot.field == .owner && !before.contains(slot.name) {
            guard draft.deletions[slot.name] == nil, before.subtracting(after).contains(change.to) else {
                continue
            }
            draft.deletions[slot.name] = Deletion(device: device, owner: change.to)
        }
        // Every device makes the default box for itself, and a user's deletion beats a row that no user has placed.
        if before.subtracting(after).contains("S") && !before.contains("B") && draft.deletions["B"] == nil {
            draft.deletions["B"] = Deletion(device: device, owner: "S")
        }
        for name in after.subtracting(before).subtracting(created) {
            makers[name] = device
            draft.made.insert(name)
        }
        for name in after.subtracting(before) where !created.insert(name).inserted && isUndo {
            draft.deletions[name] = nil
            draft.restored.insert(name)
        }
        for (slot, value) in new.values where old.values[slot] != value {
            // An undo can put a row in a list while an unfinished download has it in none.
            let isPlaced =
                wasUnsaved.contains(slot.name) || (isUndo && before.contains(slot.name))
                || (isUndo && [.owner, .place].contains(slot.field)
                    && (wasMovedDuringRemoval(slot.name, on: device)
                        || wasMoved(slot.name, outOf: before, notBy: device)))
            if let replaced = old.values[slot] ?? (isPlaced ? value : nil) {
                draft.values[slot] = (draft.values[slot]?.from ?? replaced, value)
                if isUndo && slot.field == .label { draft.undoneLabels.insert(slot.name) }
            } else if writes[slot]?.contains(where: { $0.value == value }) != true {
                writes[slot, default: []].append(Write(value: value, device: nil))
            }
        }
        drafts[device] = draft
        if isUndo && old == new { noteHiddenUndo(on: device, besides: new) }
    }

    mutating func noteSync(on device: Int) {
        for (name, deletion) in drafts[device]?.deletions ?? [:] where deletion.owner == nil {
            removedDuringSync[name, default: []].insert(device)
        }
    }

    /// An unsaved removal is an unsaved edit of the row's list, and so is later than a move that arrives. So is its undo.
    private func wasMovedDuringRemoval(_ name: String, on device: Int) -> Bool {
        removedDuringSync[name]?.contains(device) == true
            && writes[Slot(name: name, field: .owner)]?.contains { $0.device ?? device != device } == true
    }

    /// A row that another device has moved to a list which this one lacks is in no list here, so an undo can place it.
    private func wasMoved(_ name: String, outOf shown: Set<String>, notBy device: Int) -> Bool {
        writes[Slot(name: name, field: .owner)]?.contains {
            $0.device ?? device != device && !shown.contains($0.value)
        } == true
    }

    /// An undo that shows no change may have been of the device's own edit of a row that sync has since removed, or that an unfinished download has
    /// in no list.
    private mutating func noteHiddenUndo(on device: Int, besides view: PantryView) {
        let shown = Set(view.stored)
        let unsaved = (drafts[device]?.values.keys.map(\.name) ?? []).filter { !shown.contains($0) }
        drafts[device]?.discarded.formUnion(unsaved)
        for (slot, change) in drafts[device]?.values ?? [:] where unsaved.contains(slot.name) {
            writes[slot, default: []].append(Write(value: change.from, device: device, mayBeNoChange: true))
        }
        for (slot, all) in writes where view.values[slot] == nil {
            for write in all where write.replacers.contains(device) {
                writes[slot]?.append(Write(value: write.value, device: device, mayBeNoChange: true))
                if slot.field == .label { lastLabels[slot.name] = .some(nil) }
            }
        }
    }

    /// Whether the next save can give a row a position: one that an undo has put back where sync has since taken it from.
    func hasRestoredRows(on device: Int) -> Bool {
        drafts[device]?.restored.isEmpty == false
    }

    mutating func noteSave(on device: Int) {
        let draft = drafts.removeValue(forKey: device) ?? Draft()
        for name in draft.restored {
            broughtBack.insert(name)
            // Its owner's deletion took the restored model, and what shows may be the row that sync brought back.
            guard draft.discarded.isEmpty else { continue }
            for index in deletions[name]?.indices ?? 0..<0 where deletions[name]?[index].device == device {
                deletions[name]?[index].isTakenBack = true
            }
        }
        // A jar that comes back with its box shows only once its photo has been downloaded.
        for (slot, all) in writes
        where slot.field == .owner && all.contains(where: { draft.restored.contains($0.value) }) {
            if writes[Slot(name: slot.name, field: .photo)]?.count ?? 0 > 1 { broughtBack.insert(slot.name) }
        }
        for (name, deletion) in draft.deletions { deletions[name, default: []].append(deletion) }
        for (slot, change) in draft.values {
            // Taking a row out of its list replaces an unsaved move. If the row comes back, it is where it was last saved.
            let isRemoved =
                [.owner, .place].contains(slot.field)
                && draft.deletions[slot.name].map { $0.owner == nil } == true
            // Nor is anything written for a move to a list that goes before its first save.
            let destination = String(change.to.prefix { $0 != " " })
            let isNowhere = draft.made.contains(destination) && draft.deletions[destination] != nil
            let mayBeNoChange =
                change.from == change.to || isRemoved || isNowhere || draft.discarded.contains(slot.name)
            if !mayBeNoChange { replace(change.from, in: slot, on: device) }
            writes[slot, default: []].append(
                Write(value: change.to, device: device, mayBeNoChange: mayBeNoChange))
            if slot.field == .label {
                lastLabels[slot.name] = .some(
                    mayBeNoChange || draft.undoneLabels.contains(slot.name) ? nil : change.to)
            }
        }
    }

    /// Of several writes of one value, a device has certainly seen only the first and its own.
    private mutating func replace(_ value: String, in slot: Slot, on device: Int) {
        var all = writes[slot] ?? []
        if !all.contains(where: { $0.value == value }) { all.append(Write(value: value, device: nil)) }
        let candidates = all.indices.filter { all[$0].value == value }
        for index in candidates where candidates.count == 1 || all[index].device ?? device == device {
            all[index].replacers.insert(device)
        }
        writes[slot] = all
    }

    /// Checks a device at any moment: no value that its own user replaced is back.
    func faults(meanwhile view: PantryView, on device: Int) -> [String] {
        view.values.compactMap { slot, value in
            let all = writes[slot] ?? []
            guard let own = all.lastIndex(where: { $0.device == device && !$0.mayBeNoChange }),
                drafts[device]?.values[slot] == nil,
                slot.field != .owner,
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
            if deletions[name]?.contains(where: { $0.owner == nil && !$0.cancelsUndo }) == true {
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
        if isUnwritten && !all.contains(where: { $0.value == value && $0.device != nil }) {
            return all.allSatisfy { $0.device == nil || $0.mayBeNoChange }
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
