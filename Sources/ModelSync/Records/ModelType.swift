import Foundation
import SwiftData
import SwiftDataSQLite

/// How the models of one class are records.
final class ModelType {
    private static let identityPrefix: String = "id:"

    let modelClass: _ModelClass
    let name: String
    let identity: [AttributeProperty]
    /// By column: the fields that hold a property. A renamed one is in a field of each name that it has had, so
    /// that every version of the app sees it.
    private let names: [[String]]
    private let groups: [[ModelProperty]]
    private let renamed: [ModelProperty]

    init(_ modelClass: _ModelClass, former: FormerNames, rule: ConflictRule) throws {
        func declarations<Model: SyncedModel>(of type: Model.Type) -> [[AnyKeyPath]] {
            [type.syncIdentity] + type.syncGroups
        }
        let properties: [ModelProperty] = modelClass.syncedProperties
        let former: FormerNames = rule == .intent ? former : FormerNames()
        let keyPaths: [[AnyKeyPath]] =
            (modelClass.modelType as? any SyncedModel.Type).map { declarations(of: $0) } ?? [[]]
        let declared: [[ModelProperty]] = keyPaths.map { $0.compactMap(modelClass.columnProperty) }
        let identity: [AttributeProperty] = declared[0].compactMap { $0 as? AttributeProperty }.filter {
            !$0.isExternal
        }
        guard declared.map(\.count) == keyPaths.map(\.count), identity.count == keyPaths[0].count else {
            throw SyncError(
                .unsupportedContainer,
                "The syncIdentity of \(modelClass.name) can list only stored attributes that are not in external storage, "
                    + "and its syncGroups only stored attributes and to-one relationships.")
        }
        self.modelClass = modelClass
        self.name = modelClass.name
        self.identity = rule == .intent ? identity : []
        self.groups = rule == .intent ? declared.dropFirst() + modelClass.tiedProperties : []
        self.renamed = properties.filter { !former[$0].isEmpty }
        self.names =
            [[]]
            + properties.map { property in
                let isTaken: Bool = properties.contains {
                    $0 !== property && former[$0].contains(property.name)
                }
                let own: String = isTaken ? property.name + "+" : property.name
                return [own] + former[property].filter { $0 != own }
            }
    }

    static func hasIdentity(_ recordName: String) -> Bool {
        recordName.hasPrefix(identityPrefix)
    }

    /// The field that a property is read from.
    func field(_ property: ModelProperty) -> String { names[property.column][0] }

    /// All the fields of a property, newest name first.
    func fields(_ property: ModelProperty) -> [String] { names[property.column] }

    /// The property that has a name, or had it before a migration.
    func property(onceNamed name: String?) -> ModelProperty? {
        modelClass.syncedProperties.first { fields($0).contains(name ?? "") }
    }

    /// The properties that are sent whenever one is: itself, and those of its groups.
    func companions(of property: ModelProperty) -> [ModelProperty] {
        [property] + groups.filter { $0.contains { $0 === property } }.joined()
    }

    /// The name that all devices give to a model with some values, or `nil` if it has no identity.
    func identityName(_ value: (AttributeProperty) -> FieldValue?) -> String? {
        guard !identity.isEmpty else { return nil }
        var values: [String: FieldValue] = [:]
        for attribute in identity {
            guard let field = value(attribute), field != .value(.null), field != .value(.text("")) else {
                return nil
            }
            values[fields(attribute).last ?? ""] = field
        }
        return "\(Self.identityPrefix)\(name):\(Digest.of(values.json).prefix(32))"
    }

    /// Gives all the fields of each renamed property the value that was edited last.
    ///
    /// A version that lacks a field fills it with its default, so on a tie a value that is not the default wins.
    ///
    /// Returns whether a former name was behind a later one. Versions that know only the former cannot see that.
    @discardableResult
    func unifyNames(in content: inout RecordContent, unsent: (String) -> Bool = { _ in false }) -> Bool {
        var wasBehind: Bool = false
        for property in renamed {
            let filler: FieldValue = (try? (property as? AttributeProperty)?.defaultField) ?? .value(.null)
            let present: [String] = fields(property).filter { content.fields[$0] != nil }
            // After a restore of the server, versions no longer say which edit came later.
            let hasStamps: Bool = present.allSatisfy {
                content.stamps[$0] != nil || content.edited[$0] == nil
            }
            func rank(_ field: String) -> (Int, Int) {
                let age: Int =
                    hasStamps ? content.stamps[field, default: 0] : content.edited[field, default: 1]
                return (unsent(field) ? .max : age, content.fields[field] == filler ? 0 : 1)
            }
            guard let latest = present.max(by: { rank($0) < rank($1) }) else { continue }
            let source: RecordContent = content
            for field in fields(property) { content.take(latest, from: source, as: field) }
            if present.drop(while: { $0 != latest }).contains(where: {
                source.fields[$0] != source.fields[latest]
            }) {
                wasBehind = true
            }
        }
        return wasBehind
    }
}

extension AttributeProperty {
    /// The field of a model that has only its default values.
    var defaultField: FieldValue {
        get throws { .value(try defaultColumn() ?? .null) }
    }

    /// Whether a fetch could read a field.
    func accepts(_ field: FieldValue) -> Bool {
        field.value.map { (try? check($0)) != nil } ?? (field.large != nil && kind == .data)
    }

    /// Whether a field that this app cannot read could be right for another version: a new case of an enum, a
    /// wider number, or `nil`.
    func couldBeNewer(_ field: FieldValue) -> Bool {
        switch (field.value, kind) {
        case (.null?, _), (.text?, .json), (.integer?, .integer), (.blob?, .transformed): true
        default: false
        }
    }
}
