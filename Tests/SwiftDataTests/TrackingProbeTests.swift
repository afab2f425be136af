import TestSupport
import Testing

@testable import SwiftData

@Suite struct TrackingProbeTests {
    @Test func aModelGetsARegistrarOnlyOnceAReadIsTracked() throws {
        let context = try ModelContext.inMemory(Person.self)
        try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let reader = context.sibling()
        let pet = try reader.only(Pet.self)
        #expect(pet.owner?.name == "Ada")
        #expect(pet._$record.observers == nil)
        let flags = [Flag { pet.owner }, Flag { pet.name }]
        pet.owner = nil
        #expect(flags.map(\.isSet) == [true, false])
        try context.only(Pet.self).name = "Tom"
        try context.save()
        #expect(flags[1].isSet)
        #expect(pet.name == "Tom")
    }
}
