// A program that has no list, and depends on the product SwiftData alone.

import Foundation
import SwiftData

@Model class Trip {
    var name: String = ""
    init() {}
}

@Model final class Cruise: Trip {
    override init() { super.init() }
}

let configuration = ModelConfiguration(isStoredInMemoryOnly: true)
let container = try ModelContainer(for: Cruise.self, configurations: configuration)
let context = ModelContext(container)
for trip in [Trip(), Cruise()] { context.insert(trip) }
try context.save()

let isCruise = #Predicate<Trip> { $0 is Cruise }
let others = try ModelContext(container).fetch(
    FetchDescriptor(predicate: #Predicate { !isCruise.evaluate($0) }))
precondition(others.map(\.persistentModelID.entityName) == ["Trip"])
print("The store works alone.")
