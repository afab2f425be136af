import SwiftParser
import SwiftSyntax

/// The arguments of `@OrderedRelationship`, checked.
struct MacroArguments {
    private static let linkedLabels: [String] = [
        "containingClassName", "itemClassName", "inverseRelationshipName", "deleteRule", "repeats",
    ]

    private(set) var owner: String?
    private(set) var item: String?
    private(set) var inverse: Name?
    private(set) var array: Name?
    private(set) var deleteRule: String = "cascade"
    private(set) var position: Name?
    private(set) var legacy: Name?
    private(set) var isIndexed: Bool = false
    private(set) var repeats: Bool = true
    private(set) var writesLegacy: Bool = false

    init(_ attribute: AttributeSyntax) throws {
        guard let list = attribute.arguments?.as(LabeledExprListSyntax.self) else { return }
        let given: [LabeledExprSyntax] = list.filter { !$0.expression.is(NilLiteralExprSyntax.self) }
        for argument in given {
            switch argument.label?.text {
            case "containingClassName":
                owner = try Self.names(argument, allowsDots: true).map(\.source).joined(separator: ".")
            case "itemClassName":
                item = try Self.names(argument, allowsDots: true).map(\.source).joined(separator: ".")
            case "inverseRelationshipName": inverse = try Self.names(argument).first
            case "arrayVariableName": array = try Self.names(argument).first
            case "positionName": position = try Self.names(argument).first
            case "legacyPositionName": legacy = try Self.names(argument).first
            case "deleteRule": deleteRule = try Self.rule(argument.expression)
            case "indexed": isIndexed = try Self.flag(argument)
            case "repeats": repeats = try Self.flag(argument)
            case "writesLegacy": writesLegacy = try Self.flag(argument)
            default: throw misuse("@OrderedRelationship has no such argument", at: argument)
            }
        }
        if position != nil,
            let stray = given.first(where: {
                Self.linkedLabels.contains($0.label?.text ?? "") && (repeats || $0.label?.text != "repeats")
            })
        {
            throw misuse(
                "'\(stray.label?.text ?? "")' is for the linked form, and 'positionName' selects the direct form; remove one",
                at: stray)
        }
        if position == nil, let stray = given.first(where: { $0.label?.text == "legacyPositionName" }) {
            throw misuse("'legacyPositionName' is for the direct form; add 'positionName' too", at: stray)
        }
        if writesLegacy, legacy == nil, let stray = given.first(where: { $0.label?.text == "writesLegacy" }) {
            throw misuse(
                "'writesLegacy' needs 'legacyPositionName', which names the attribute to write", at: stray)
        }
    }

    private static func flag(_ argument: LabeledExprSyntax) throws -> Bool {
        guard let literal = argument.expression.as(BooleanLiteralExprSyntax.self)?.literal else {
            throw misuse(
                "'\(argument.label?.text ?? "")' must be written as true or false, since a macro cannot evaluate code",
                at: argument.expression)
        }
        return literal.tokenKind == .keyword(.true)
    }

    private static func names(_ argument: LabeledExprSyntax, allowsDots: Bool = false) throws -> [Name] {
        let label: String = argument.label?.text ?? ""
        guard let text = argument.expression.as(StringLiteralExprSyntax.self)?.representedLiteralValue else {
            throw misuse(
                "'\(label)' must be a plain string literal, since a macro cannot evaluate code",
                at: argument.expression)
        }
        let parts: [Substring] = text.split(separator: ".", omittingEmptySubsequences: false)
        let names: [Name] = parts.compactMap { Name(String($0)) }
        guard names.count == parts.count, allowsDots || names.count == 1 else {
            throw misuse("'\(label)' must be a Swift identifier", at: argument.expression)
        }
        return names
    }

    private static func rule(_ expression: ExprSyntax) throws -> String {
        guard let name = expression.as(MemberAccessExprSyntax.self)?.declName.baseName,
            ["cascade", "nullify", "noAction", "deny"].contains(name.text)
        else { throw misuse("'deleteRule' must be written as .cascade or .nullify", at: expression) }
        guard name.text != "deny" else {
            throw misuse(
                "CloudKit forbids .deny; use .nullify to keep the items that leave the list", at: expression,
                fix: fix(
                    "Use .nullify", replacing: name, with: name.with(\.tokenKind, .identifier("nullify"))))
        }
        return name.text
    }
}
