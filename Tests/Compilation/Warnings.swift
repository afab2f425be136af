// A model that compiles with warnings, in Swift 5 mode, which .ci/checks/diagnostics runs.

import Foundation
import SwiftData

@Model final class Notebook {
    var notes: [Note] = []
    init() {}
}

@Model class Note {
    let id: UUID
    let pages = 7
    let notebook: Notebook?
    var text = "" { didSet { fatalError("An observer ran.") } }

    init(in notebook: Notebook) {
        self.id = UUID()
        self.notebook = notebook
    }
}

@Model final class Memo: Note {
    let sender: String

    init(sender: String) {
        self.sender = sender
        super.init(in: Notebook())
    }
}

let container = try ModelContainer(
    for: Memo.self, configurations: ModelConfiguration(isStoredInMemoryOnly: true))
let context = ModelContext(container)
let note = Memo(sender: "me")
context.insert(note)
note.text = "kept"
try context.save()

let other = ModelContext(container)
let id = note.id
for found in try other.fetch(FetchDescriptor<Note>(predicate: #Predicate { $0.id == id })) {
    print(found.pages, found.text, found.notebook?.notes == [found], (found as? Memo)?.sender ?? "")
}
