import StoreContract
import SwiftData

/// One way in which a schema breaks CloudKit's rules.
public struct CloudKitViolation: Hashable, Sendable, CustomStringConvertible {
    /// The model's name.
    public let model: String
    /// The property's name. For a constraint on several, their names with commas between them.
    public let property: String
    /// What is wrong.
    public let problem: String
    /// What to do about it.
    public let fix: String

    /// The model, the property, the problem and the fix, in one line.
    public var description: String { "\(model).\(property) \(problem). \(fix)" }
}

extension Schema {
    /// Every breach of CloudKit's schema rules. SwiftData reports those only at launch, with iCloud on.
    ///
    /// ```swift
    /// #expect(Schema([Playlist.self]).cloudKitViolations == [])
    /// ```
    public var cloudKitViolations: [CloudKitViolation] {
        let outline = SchemaOutline(outlinedRelationships)
        let violations: [SchemaOutline.Violation] = entities.flatMap { entity in
            let stored: [Attribute] = ownAttributes(of: entity).filter { !$0.isTransient }
            let uniques: [String] =
                stored.filter(\.isUnique).map(\.name)
                + ownRelationships(of: entity).filter(\.isUnique).map(\.name)
            return outline.cloudKitViolations(
                of: entity.name,
                required: stored.filter { !$0.isOptional && $0.defaultValue == nil }.map(\.name),
                uniques: Set(entity.uniquenessConstraints + uniques.map { [$0] }))
        }
        return violations.map {
            CloudKitViolation(model: $0.entity, property: $0.property, problem: $0.problem, fix: $0.fix)
        }
        .sorted { $0.description < $1.description }
    }
}
