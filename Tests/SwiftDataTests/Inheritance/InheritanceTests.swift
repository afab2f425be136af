import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct InheritanceTests {
    @Test func aFetchOfABaseGivesEachModelAsItsOwnClass() throws {
        let context = try ModelContext.fleet()
        let all = try context.fetch(FetchDescriptor<Vehicle>(sortBy: [SortDescriptor(\.name)]))
        #expect(all.map { "\(type(of: $0))" } == ["Vehicle", "Taxi", "Car", "Truck"])
        #expect(all.map(\.persistentModelID.entityName) == ["Vehicle", "Taxi", "Car", "Truck"])
        #expect(
            try context.fetchIdentifiers(FetchDescriptor<Vehicle>(sortBy: [SortDescriptor(\.name)]))
                == all.map(\.id))
        #expect(all.compactMap { ($0 as? Car)?.seats } == [5, 2])
        #expect(try context.only(Truck.self).load == "sand")
        #expect(try context.only(Taxi.self).load == 0.5)
        #expect(context.sibling().model(for: all[1].id) is Taxi)
        #expect(try context.container.checkIntegrity() == [])
    }

    @Test func aFetchOfASubclassFiltersAndSortsByWhatItInherits() throws {
        let context = try ModelContext.fleet()
        context.insert(Vehicle("cart"))
        context.insert(Taxi("carriage"))
        let descriptor = FetchDescriptor(
            predicate: #Predicate<Car> { $0.name.starts(with: "c") && $0.seats > 1 },
            sortBy: [SortDescriptor(\.garage?.name), SortDescriptor(\.name, order: .reverse)])
        #expect(try context.fetch(descriptor).map(\.name) == ["carriage", "coupe", "cab"])
        #expect(try context.fetchCount(FetchDescriptor<Taxi>()) == 2)
        let id = try #require(try context.fetch(descriptor).last?.id)
        #expect(try context.names(#Predicate<Car> { $0.persistentModelID == id }) == ["cab"])
    }

    @Test(arguments: [true, false]) func castsInPredicatesAgreeForSavedAndUnsavedModels(isSaved: Bool) throws
    {
        let context = try ModelContext.fleet()
        if !isSaved {
            for vehicle in try context.all(Vehicle.self) { vehicle.name += "" }
        }
        #expect(try context.names(#Predicate<Vehicle> { $0.name != "" && $0 is Car }) == ["cab", "coupe"])
        #expect(
            try context.names(#Predicate<Vehicle> { $0.name != "" && !($0 is Car) }) == ["bike", "tipper"])
        #expect(
            try context.names(#Predicate<Vehicle> { $0.name != "" && ($0 as? Car)?.seats == 2 }) == ["coupe"])
        #expect(
            try context.names(#Predicate<Vehicle> { $0.name != "" && ($0 as? Taxi)?.name == "coupe" }) == [])
        #expect(
            try context.names(#Predicate<Vehicle> { ($0 as! Truck).load == "sand" || $0.name == "bike" }) == [
                "bike", "tipper",
            ])
        let bound = #Predicate<Vehicle> {
            if let car = $0 as? Car { car.seats > 4 } else { $0.name == "bike" }
        }
        #expect(try context.names(bound) == ["bike", "cab"])
        #expect(try context.fetch(#Predicate<Garage> { $0.vehicles.contains { $0 is Taxi } }).count == 1)
        #expect(try context.fetch(#Predicate<Garage> { $0.flagship is Taxi }).isEmpty)
    }

    @Test func aBatchDeleteCanLeaveSubclasses() throws {
        let context = try ModelContext.fleet()
        try context.delete(model: Vehicle.self, includeSubclasses: false)
        try context.save()
        #expect(try context.sibling().names(Predicate<Vehicle>?.none) == ["cab", "coupe", "tipper"])
        try context.delete(model: Car.self)
        try context.save()
        #expect(try context.sibling().names(Predicate<Vehicle>?.none) == ["tipper"])
    }

    @Test func aRelationshipThatIsSetBeforeSuperInitHasItsInverse() throws {
        let context = try ModelContext.fleet()
        let garage = try context.only(Garage.self)
        context.insert(Truck(load: "logs", depot: garage))
        garage.trucks.append(Truck(load: "coal", depot: garage))
        #expect(garage.trucks.map(\.load).sorted() == ["coal", "logs", "sand"])
        try context.save()
        #expect(try context.sibling().only(Garage.self).trucks.count == 3)
    }

    @Test func aNewOwnerCanTakeASavedSubclass() throws {
        let context = try ModelContext.fleet()
        let garage = Garage()
        garage.vehicles.append(try context.only(Taxi.self))
        let driver = Driver()
        driver.cars = try context.all(Car.self)
        try context.save()
        #expect(try context.sibling().all(Garage.self).map(\.vehicles.count).sorted() == [1, 2])
        #expect(try context.sibling().only(Driver.self).cars?.count { $0 is Taxi } == 1)
    }

    @Test func aConstraintHoldsAmongTheModelsOfTheClassThatDeclaresIt() throws {
        let context = try ModelContext.fleet()
        context.insert(Vehicle("coupe"))
        context.insert(Car("coupe", seats: 3))
        try context.save()
        #expect(
            try context.sibling().names(Predicate<Vehicle>?.none) == [
                "bike", "cab", "coupe", "coupe", "tipper",
            ])
        #expect(try context.sibling().fetch(#Predicate<Car> { $0.name == "coupe" }).map(\.seats) == [3])
        context.insert(Car("cab"))
        #expect(message { try context.save() }.contains("a new Car has the value of a Taxi"))
        #expect(try context.sibling().only(Taxi.self).seats == 5)
    }

    @Test func undoingASavedCascadeBringsEachClassBack() throws {
        let store = try TemporaryStore()
        let context = try ModelContext.fleet(in: store)
        try context.only(Taxi.self).photo = Data([1, 2])
        try context.save()
        context.undoManager = UndoManager()
        context.undoManager?.groupsByEvent = false
        let ids = try context.all(Vehicle.self).map(\.id)
        context.delete(try context.only(Garage.self))
        try context.save()
        #expect(try context.sibling().all(Vehicle.self).isEmpty)
        context.undoManager?.undo()
        try context.save()
        #expect(try context.sibling().all(Vehicle.self).map(\.id) == ids)
        #expect(try context.sibling().only(Taxi.self).photo == Data([1, 2]))
        #expect(try context.sibling().only(Truck.self).depot.vehicles.count == 3)
    }

    @Test func historyAndNotificationsNameTheClassOfADeletedModel() throws {
        let context = try ModelContext.fleet()
        let observer = try HistoryObserver(observedModels: [Car.self], modelContainer: context.container)
        let taxi = try context.only(Taxi.self)
        let id = taxi.id
        taxi.name = "hack"
        try context.save()
        try context.only(Truck.self).load = "lime"
        try context.save()
        #expect(observer.eventCounter == 1)
        let deleter = context.sibling()
        let ids = Set(try deleter.fetchIdentifiers(FetchDescriptor<Vehicle>()))
        nonisolated(unsafe) var deleted: [PersistentIdentifier] = []
        let token = NotificationCenter.default.addObserver(
            forName: ModelContext.didSave, object: deleter, queue: nil
        ) {
            deleted = $0.userInfo?["deleted"] as? [PersistentIdentifier] ?? []
        }
        defer { NotificationCenter.default.removeObserver(token) }
        deleter.delete(try deleter.only(Garage.self))
        try deleter.save()
        #expect(Set(deleted.filter { $0.entityName != "Garage" }) == ids)
        let changes = try context.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>()).flatMap(
            \.changes
        )
        .filter { $0.changedPersistentIdentifier == id }
        guard changes.count == 3, case .insert(_ as DefaultHistoryInsert<Taxi>) = changes[0],
            case .update(let update as DefaultHistoryUpdate<Taxi>) = changes[1],
            case .delete(let deletion as DefaultHistoryDelete<Taxi>) = changes[2]
        else { return _ = Issue.record("\(changes)") }
        #expect(update.updatedAttributes.map { $0 as AnyKeyPath } == [\Taxi.name])
        #expect(deletion.tombstone[\.name] as? String == "hack")
        #expect(Array(deletion.tombstone).count == 1)
    }

    @Test func liveResultsOfASubclassFollowOnlyIt() throws {
        let context = try ModelContext.fleet()
        let cars = try ResultsObserver<Car, Never>(sortBy: [SortDescriptor(\.name)], modelContext: context)
        context.insert(Vehicle("cart"))
        context.insert(Taxi("bus"))
        #expect(cars.results.map(\.name) == ["bus", "cab", "coupe"])
        try context.sibling().saved(Car("van"))
        #expect(cars.results.map(\.name) == ["bus", "cab", "coupe", "van"])
    }

    @Test func aSubclassThatTheSchemaLacksIsRefusedAndItsStoredRowsAreLeftAlone() throws {
        let store = try TemporaryStore()
        let full = try ModelContext.fleet(in: store)
        let context = try store.open(Garage.self)
        #expect(try context.only(Garage.self).vehicles.map(\.name).sorted() == ["bike", "coupe"])
        try context.delete(model: Car.self)
        try context.save()
        context.insert(Taxi("other"))
        #expect(message { try context.save() }.contains("Taxi is not in the container's schema"))
        #expect(try full.names(Predicate<Car>?.none) == ["cab"])
    }

    @Test func theSchemaDescribesEachClass() throws {
        let schema = try ModelContext.fleet().container.schema
        for described in [schema, try JSONDecoder().decode(Schema.self, from: JSONEncoder().encode(schema))] {
            let car = try #require(described.entitiesByName["Car"])
            #expect(car.superentity?.name == "Vehicle")
            #expect(car.subentities.map(\.name) == ["Taxi"])
            #expect(car.storedProperties.map(\.name) == ["seats", "load", "photo", "drivers"])
            #expect(car.inheritedProperties.map(\.name) == ["name", "serial", "garage"])
            #expect(car.uniquenessConstraints == [["name"]])
            #expect(described.entitiesByName["Garage"]?.relationshipsByName["trucks"]?.destination == "Truck")
        }
    }
}
