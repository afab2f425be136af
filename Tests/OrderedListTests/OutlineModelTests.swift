import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// A node with no macro, whose deletion leaves its children.
@Model final class Twig {
    var name: String = ""
    var position: String = ""
    var parent: Twig?
    @Relationship(inverse: \Twig.parent) var twigs: [Twig]? = []

    init(_ name: String) {
        self.name = name
    }
}

private protocol TreeNode: PersistentModel {
    var name: String { get }
    var position: String { get set }
    var parent: Self? { get set }
    init(_ name: String)
    static func outline(in context: ModelContext, under node: Self?) -> OrderedOutline<Self>
}

extension Folder: TreeNode {
    fileprivate static func outline(in context: ModelContext, under node: Folder?) -> OrderedOutline<Folder> {
        context.storedOutline(under: node)
    }
}

extension Twig: TreeNode {
    fileprivate static func outline(in context: ModelContext, under node: Twig?) -> OrderedOutline<Twig> {
        OrderedOutline(in: context, under: node, parent: \.parent, by: \.position)
    }
}

/// Each name's children. The top level's are under the empty name.
private struct NaiveTree {
    var children: [String: [String]] = [:]

    func names(under top: String) -> [String] {
        (children[top] ?? []).flatMap { [$0] + names(under: $0) }
    }

    func text(under top: String, depth: Int = 0) -> [String] {
        (children[top] ?? []).flatMap {
            [String(repeating: "-", count: depth) + $0] + text(under: $0, depth: depth + 1)
        }
    }

    func parent(of name: String) -> String {
        children.first { $1.contains(name) }!.key
    }

    func tops(_ selection: Set<String>, under top: String) -> [String] {
        (children[top] ?? []).flatMap { selection.contains($0) ? [$0] : tops(selection, under: $0) }
    }

    mutating func remove(_ name: String) {
        children[parent(of: name)]?.removeAll { $0 == name }
    }

    /// Makes an edit one node at a time.
    mutating func edit(_ kind: Int, _ selection: Set<String>, top: String, target: String) {
        let chosen = tops(selection, under: top)
        for name in [1, 3].contains(kind) ? chosen.reversed() : chosen {
            let owner = parent(of: name)
            let siblings = children[owner]!
            let offset = siblings.firstIndex(of: name)!
            let neighbor = kind == 3 ? offset + 1 : offset - 1
            let isFree = siblings.indices.contains(neighbor) && !chosen.contains(siblings[neighbor])
            switch kind {
            case 0 where isFree:
                remove(name)
                children[siblings[neighbor], default: []].append(name)
            case 1 where owner != top:
                remove(name)
                let above = parent(of: owner)
                let place = children[above]!.firstIndex(of: owner)! + 1
                children[above]!.insert(name, at: place)
            case 2 where isFree, 3 where isFree:
                children[owner]!.swapAt(offset, neighbor)
            case 4 where !chosen.flatMap({ [$0] + names(under: $0) }).contains(target):
                remove(name)
                children[target, default: []].append(name)
            case 5:
                for gone in [name] + names(under: name) { children[gone] = nil }
                remove(name)
            default: break
            }
        }
    }
}

@Suite struct OutlineModelTests {
    static let seeds = 0..<(ProcessInfo.processInfo.environment["OUTLINE_SEEDS"].flatMap(UInt64.init) ?? 8)

    @MainActor @Test func selectionsDoWhatANaiveTreeDoes() throws {
        for seed in Self.seeds { try seed % 2 == 0 ? play(Folder.self, seed) : play(Twig.self, seed) }
    }

    @Test func aKeptOutlineShowsWhatANewContextsDoes() throws {
        for seed in Self.seeds { try seed % 2 == 0 ? rewire(Folder.self, seed) : rewire(Twig.self, seed) }
    }

    @Test func aZoomedOutlineRefusesAParentOutsideIt() throws {
        let context = try ModelContext.inMemory(Twig.self)
        let twigs = ["a", "b", "c"].map(Twig.init)
        let whole = Twig.outline(in: context, under: nil)
        whole.roots.append(contentsOf: twigs)
        whole.indent(twigs[1])
        #expect(!Twig.outline(in: context, under: twigs[0]).move([twigs[1]], under: twigs[2], before: nil))
        #expect(text(whole) == ["a", "-b", "c"])
    }

    @Test func aDropAboveARowThatHasGoneFollowsTheRowAbove() throws {
        let context = try ModelContext.inMemory(Twig.self)
        let outline = Twig.outline(in: context, under: nil)
        outline.roots.append(contentsOf: ["a", "b", "c", "d"].map(Twig.init))
        let rows = outline.rows()
        outline.delete([rows[1].element])
        try context.save()
        outline.move(fromOffsets: [3], toOffset: 1, in: rows)
        #expect(text(outline) == ["a", "d", "c"])
    }

    private func text<Node: TreeNode>(_ outline: OrderedOutline<Node>) -> [String] {
        outline.rows().map { String(repeating: "-", count: $0.depth) + $0.element.name }
    }

    @MainActor private func play<Node: TreeNode>(_: Node.Type, _ seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }
        let context = try ModelContext.inMemory(Node.self)
        let kept = Node.outline(in: context, under: nil)
        var tree = NaiveTree()
        for index in 0..<30 {
            let parent = number(3) > 0 ? nil : kept.rows().randomElement(using: &random)?.element
            kept.children(of: parent).append(Node("\(index)"))
            tree.children[parent?.name ?? "", default: []].append("\(index)")
        }
        try context.save()
        let undoManager = UndoManager()
        undoManager.groupsByEvent = false
        context.undoManager = undoManager
        for step in 0..<30 {
            let isElsewhere = number(5) == 0
            if isElsewhere { try context.save() }
            let editing = isElsewhere ? ModelContext(context.container) : context
            let all = Node.outline(in: editing, under: nil).rows()
            let zoomed =
                number(4) > 0 ? nil : all.filter(\.hasChildren).randomElement(using: &random)?.element
            let outline = isElsewhere || zoomed != nil ? Node.outline(in: editing, under: zoomed) : kept
            let shown = outline.rows().map(\.element)
            let kind = number(6)
            let selection = Array(shown.shuffled(using: &random).prefix(kind == 5 ? 2 : 1 + number(9)))
            let target = number(3) == 0 ? nil : shown.randomElement(using: &random)
            let before = tree
            let top = zoomed?.name ?? ""
            tree.edit(kind, Set(selection.map(\.name)), top: top, target: target?.name ?? top)
            // Only an undo manager's group makes one step on Apple's.
            if Runtime.isApplesKind { undoManager.beginUndoGrouping() }
            switch kind {
            case 0: outline.indent(selection)
            case 1: outline.outdent(selection)
            case 2: outline.moveUp(selection)
            case 3: outline.moveDown(selection)
            case 4: outline.move(selection, under: target, before: nil)
            default: outline.delete(selection)
            }
            if Runtime.isApplesKind { undoManager.endUndoGrouping() }
            try #require(text(outline) == tree.text(under: top), "seed \(seed), step \(step), edit \(kind)")
            let isSaved = isElsewhere || number(3) == 0
            if isSaved { try editing.save() }
            let canUndo = !isElsewhere && !(isSaved && kind == 5 && Runtime.isApplesKind)
            if canUndo && number(3) == 0 && before.text(under: "") != tree.text(under: "") {
                undoManager.undo()
                tree = before
            }
            try #require(text(kept) == tree.text(under: ""), "seed \(seed), step \(step), edit \(kind)")
            try #require(kept.roots.map(\.name) == tree.children[""] ?? [], "seed \(seed), step \(step)")
        }
        try context.save()
        #expect(text(Node.outline(in: ModelContext(context.container), under: nil)) == tree.text(under: ""))
        #expect(try context.all(Node.self).count == tree.names(under: "").count)
    }

    /// Sets parents and keys directly, as sync does, which makes and breaks cycles.
    private func rewire<Node: TreeNode>(_: Node.Type, _ seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }
        let context = try ModelContext.inMemory(Node.self)
        let kept = Node.outline(in: context, under: nil)
        kept.roots.append(contentsOf: (0..<24).map { Node("\($0)") })
        try context.save()
        for step in 0..<25 {
            let editing = number(2) == 0 ? context : ModelContext(context.container)
            let nodes = Node.outline(in: editing, under: nil).rows().map(\.element).sorted {
                $0.name < $1.name
            }
            guard nodes.count > 8 else { break }
            for node in nodes.prefix(8).shuffled(using: &random).prefix(3) {
                node.parent = number(6) == 0 ? nil : nodes[number(8)]
                node.position = Position(order: Int64(number(1_000_000))).key
            }
            if number(3) == 0 {
                let node = Node("new \(step)")
                // With no `willSave`, nothing would give it a key.
                if Runtime.isIOS17 { node.position = Position(order: Int64(step)).key }
                editing.insert(node)
            }
            if number(8) == 0 { editing.delete(nodes[number(8)]) }
            if number(2) == 0 { _ = Change { _ = kept.rows() } }
            if number(5) == 0 && !Runtime.isApplesKind { editing.rollback() }
            try editing.save()
            let fresh = Node.outline(in: ModelContext(context.container), under: nil)
            try #require(text(kept) == text(fresh), "seed \(seed), step \(step)")
            try #require(kept.roots.map(\.name) == fresh.roots.map(\.name), "seed \(seed), step \(step)")
            try #require(try kept.rows().count == context.all(Node.self).count, "seed \(seed), step \(step)")
        }
    }
}
