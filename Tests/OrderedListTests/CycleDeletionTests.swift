import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Deleting a node of a cycle that sync has made takes only what showed under it.
@Suite struct CycleDeletionTests {
    let store: TemporaryStore

    /// B is at the top, with b and C under it, and C has c.
    init() throws {
        store = try TemporaryStore()
        let context = try store.open(Folder.self)
        let folders = ["B", "b", "C", "c"].map(Folder.init)
        for (folder, key) in zip(folders, [1, 2, 3, 4]) {
            context.insert(folder)
            folder.position = Position(order: Int64(key)).key
        }
        for (child, parent) in [(0, 2), (1, 0), (2, 0), (3, 2)] { folders[child].parent = folders[parent] }
        try context.save()
    }

    func textAfterSaving(_ context: ModelContext) throws -> String {
        try context.save()
        return try store.open(Folder.self).outline().text
    }

    @Test(
        .disabled(if: Runtime.isIOS17, "Nothing comes between the deletion and the save."),
        arguments: [("C", "B -b"), ("B", ""), ("c", "B -b -C")], [true, false])
    func throughTheContext(deletion: (name: String, left: String), isShown: Bool) throws {
        let context = try store.open(Folder.self)
        if isShown { #expect(try context.outline().text == "B -b -C --c") }
        context.delete(try context.only(Folder.self) { $0.name == deletion.name })
        #expect(try textAfterSaving(context) == deletion.left)
    }

    @Test(arguments: [true, false]) func throughAList(isOutlines: Bool) throws {
        let context = try store.open(Folder.self)
        let top = try context.only(Folder.self) { $0.name == "B" }
        try (isOutlines ? context.outline().children(of: top) : top.$folders).delete(atOffsets: [1])
        #expect(try textAfterSaving(context) == "B -b")
    }
}
