import Foundation
import SwiftData
import TestSupport

@Model final class Garage {
    var name: String = ""
    @Relationship(deleteRule: .cascade, inverse: \Vehicle.garage) var vehicles: [Vehicle] = []
    @Relationship(deleteRule: .cascade, inverse: \Truck.depot) var trucks: [Truck] = []
    var flagship: Car?
    init() {}
}

@Model final class Driver {
    var cars: [Car]? = []
    init() {}
}

@Model class Vehicle {
    #Index<Vehicle>([\.name])

    @Attribute(.preserveValueOnDeletion) var name: String = ""
    @Attribute(.unique) var serial: Int?
    var garage: Garage?

    init() {}

    init(_ name: String) {
        self.name = name
    }
}

@Model class Car: Vehicle {
    #Unique<Car>([\.name])

    var seats: Int
    var load = 0.5
    @Attribute(.externalStorage) var photo: Data?
    @Relationship(inverse: \Driver.cars) var drivers: [Driver]? = []

    init(_ name: String, seats: Int = 4) {
        self.seats = seats
        super.init(name)
    }
}

@Model final class Taxi: Car {
    @Attribute(.unique) var licence = UUID()

    init(_ name: String) {
        super.init(name, seats: 5)
    }
}

@Model final class Truck: Vehicle {
    /// Its sibling has a property of this name, of another type.
    var load: String
    var depot: Garage

    init(load: String, depot: Garage) {
        self.load = load
        self.depot = depot
        super.init()
    }
}

extension ModelContext {
    /// A garage with a vehicle of each class, seen from a new context.
    static func fleet(in store: TemporaryStore? = nil) throws -> ModelContext {
        let configuration =
            store.map { ModelConfiguration(url: $0.url) } ?? ModelConfiguration(isStoredInMemoryOnly: true)
        let context = ModelContext(
            try ModelContainer(for: Garage.self, Taxi.self, configurations: configuration))
        let garage = Garage()
        context.insert(garage)
        garage.vehicles = [Vehicle("bike"), Car("coupe", seats: 2), Taxi("cab")]
        let truck = Truck(load: "sand", depot: garage)
        truck.name = "tipper"
        try context.save()
        return context.sibling()
    }

    func names<Model: Vehicle>(_ predicate: Predicate<Model>? = nil) throws -> [String] {
        try fetch(FetchDescriptor(predicate: predicate)).map(\.name).sorted()
    }
}
