import TestSupport
import Testing

@testable import SwiftData

@Suite struct ToManyLinkTests {
    @Test(arguments: [2, 40]) func aModelThatIsRemovedAndAddedIsAMemberOnce(count: Int) {
        let members = (0..<count).map { Toy("\($0)") }
        let stranger = Toy("stranger")
        let link = ToManyLink(isLoaded: true)
        for member in members { link.add(member) }
        for model in [members[0], stranger] {
            link.remove(model)
            #expect(!link.contains(model))
            link.add(model)
            #expect(link.contains(model))
        }
        #expect(link.members.map { $0 as? Toy } == members + [stranger])
    }
}
