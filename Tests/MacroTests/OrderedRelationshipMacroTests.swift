import SwiftDiagnostics
import Testing

@Suite struct OrderedRelationshipMacroTests {
    func expand(_ member: String, in type: String = "class") -> Expansion {
        Expansion(
            "\(type) Owner {\n    \(member)\n}", macro: ("OrderedRelationship", OrderedRelationshipMacro.self)
        )
    }

    @Test(
        arguments: [
            (
                "", "let orderedItems: [OrderedItem]?", "let", "must be a 'var'",
                "var orderedItems: [OrderedItem]?"
            ),
            (
                "", "static var orderedItems: [OrderedItem]?", "static", "cannot be static",
                "var orderedItems: [OrderedItem]?"
            ),
            (
                "", "var orderedItems: [OrderedItem] = []", "[OrderedItem]", "must be optional",
                "var orderedItems: [OrderedItem]? = []"
            ),
            ("", "var orderedItems: [OrderedItem]? { nil }", "{ nil }", "stored property", nil),
            ("", "var orderedItems: Set<OrderedItem>?", "Set<OrderedItem>?", "optional array", nil),
            ("", "var orderedItems = [OrderedItem]()", "orderedItems", "type written out", nil),
            ("", "var links: [OrderedItem]?", "links", "pass 'arrayVariableName'", nil),
            ("", "var orderedItems: [Entry]?", "Entry", "pass 'itemClassName'", nil),
            ("", "func orderedItems() {}", "@OrderedRelationship", "belongs on a property", nil),
            ("(itemClassName: name)", "var orderedItems: [OrderedItem]?", "name", "string literal", nil),
            (
                #"(itemClassName: "A\(b)")"#, "var orderedItems: [OrderedItem]?", #""A\(b)""#,
                "string literal", nil
            ),
            (
                #"(arrayVariableName: "my items")"#, "var orderedItems: [OrderedItem]?", #""my items""#,
                "identifier", nil
            ),
            (
                #"(positionName: "p", deleteRule: .nullify)"#, "var storedItems: [Item]?",
                "deleteRule: .nullify", "linked form", nil
            ),
            (
                #"(legacyPositionName: "n")"#, "var storedItems: [Item]?", #"legacyPositionName: "n""#,
                "add 'positionName'", nil
            ),
            ("(indexed: flag)", "var orderedItems: [OrderedItem]?", "flag", "true or false", nil),
            (
                #"(positionName: "p", writesLegacy: true)"#, "var storedItems: [Item]?", "writesLegacy: true",
                "needs 'legacyPositionName'", nil
            ),
            (
                #"(positionName: "p", repeats: true)"#, "var storedItems: [Item]?", "repeats: true",
                "linked form", nil
            ),
            ("(deleteRule: rule)", "var orderedItems: [OrderedItem]?", "rule", ".cascade or .nullify", nil),
        ] as [(String, String, String, String, String?)])
    func eachMisuseHasItsOwnError(
        arguments: String, member: String, guilty: String, message: String, fixed: String?
    ) {
        let attribute = "@OrderedRelationship\(arguments) "
        let expansion = expand(attribute + member)
        #expect(
            expansion.diagnostics.map { $0.message.contains(message) && $0.diagMessage.severity == .error }
                == [true])
        #expect(expansion.guilty == guilty)
        #expect(expansion.fixed == fixed.map { expand(attribute + $0).source })
    }

    @Test func denyIsReplaced() {
        let expansion = expand("@OrderedRelationship(deleteRule: .deny) var orderedItems: [OrderedItem]?")
        #expect(expansion.guilty == ".deny")
        #expect(expansion.fixed?.contains("(deleteRule: .nullify) var") == true)
    }

    @Test func severalBindingsAreRefused() {
        let expansion = expand("@OrderedRelationship var orderedAs: [OrderedA]?, orderedBs: [OrderedB]?")
        #expect(expansion.diagnostics.map(\.diagMessage.severity) == [.error])
        #expect(!expansion.text.contains("$as"))
    }

    @Test(arguments: ["struct", "extension"]) func theOwnerMustBeAClass(type: String) {
        #expect(
            expand("@OrderedRelationship var orderedItems: [OrderedItem]?", in: type).diagnostics.first?
                .message.contains("class") == true)
    }

    @Test(arguments: [
        ("", "@Relationship(deleteRule: .cascade) "),
        ("@Relationship ", "@Relationship(deleteRule: .cascade) "),
        (#"@Relationship(originalName: "a") "#, #"@Relationship(deleteRule: .cascade, originalName: "a") "#),
    ])
    func aMissingDeleteRuleGetsARemark(written: String, fixed: String) {
        let rest = "@OrderedRelationship var orderedItems: [OrderedItem]? = []"
        let expansion = expand(written + rest)
        #expect(expansion.diagnostics.map(\.diagMessage.severity) == [.remark])
        #expect(expansion.fixed == expand(fixed + rest).source)
        #expect(expand(fixed + rest).diagnostics.isEmpty)
    }

    @Test(arguments: [
        ("orderedSubItems: Optional<[OrderedSubItem]>", "var subItems: [SubItem]"),
        ("orderedURLs: Array<OrderedURLItem>?", "var urls: [URLItem]"),
        ("orderedURLItems: Swift.Optional<Swift.Array<Owner.UIItem>>", "var urlItems: [Item]"),
        ("orderedMP3Files: [OrderedMP3File]?", "var mp3Files: [MP3File]"),
        ("v2Items: [V2Item]?", "var items: [Item]"),
        ("ordered_items: [Ordered_Item]?", "var items: [Item]"),
        ("geordneteÜbungen: [GeordneteÜbung]?", "var übungen: [Übung]"),
        ("ordered歌曲: [Ordered歌]?", "var 歌曲: [歌]"),
        (
            "`orderedDefault` /* a */ : /* b */ [ /* c */ `OrderedItem` /* d */ ]? // e",
            "var `default`: [Item]"
        ),
    ])
    func namesAreInferred(declaration: String, array: String) {
        #expect(expand("@OrderedRelationship var \(declaration)").text.contains(array + " {"))
    }

    @Test func whatCanEditIsNoMoreVisibleThanTheSetter() {
        let text = expand(
            #"@OrderedRelationship(positionName: "key") public private(set) var storedSteps: [Step]"#
        ).text
        #expect(text.contains("public private(set) var steps: [Step]"))
        #expect(text.contains("private var $steps: OrderedRelationship.OrderedList<Step>"))
        #expect(text.contains("private nonisolated static let $steps"))
    }

    @Test(arguments: [
        ("open", "public "), ("public", "public "), ("package", "public "),
        ("package private(set)", "public "),
        ("package(set) public", "public "), ("internal", ""), ("private", ""),
    ])
    func theEntryIsPublicOrInternal(modifiers: String, access: String) {
        let text = expand("@OrderedRelationship \(modifiers) var orderedItems: [OrderedItem]?").text
        let lines = text.split(separator: "\n").map { $0.drop(while: \.isWhitespace) }
        #expect(lines.contains { $0.hasPrefix("\(access)final class OrderedItem") })
    }

    @Test func theEntrysAttributesAreWrittenWithoutTheirModule() {
        let text = expand("@OrderedRelationship var orderedItems: [OrderedItem]?").text
        #expect(text.contains(#"@Relationship(deleteRule: .cascade, inverse: \Item.superitem)"#))
        #expect(text.contains(#"@Relationship(inverse: \Owner.orderedItems)"#))
        #expect(!text.contains("@SwiftData.Relationship"))
    }

    @Test(arguments: [true, false]) func onlyAnIndexedListNeedsAnIndex(isIndexed: Bool) {
        let text = expand("@OrderedRelationship(indexed: \(isIndexed)) var orderedItems: [OrderedItem]?").text
        #expect(text.contains("#Index<") == isIndexed)
    }

    @Test(arguments: ["[Song] = []", "[Song]? = []", "[Song]"]) func aPlainArrayIsOfferedBothForms(
        type: String
    ) {
        let expansion = expand("@OrderedRelationship public var songs: \(type)")
        let forms = [
            "@OrderedRelationship public var orderedSongs: [OrderedSong]? = []",
            #"@OrderedRelationship(positionName: "position") public var storedSongs: [Song]? = []"#,
        ].map { expand("@Relationship(deleteRule: .cascade) " + $0) }
        #expect(expansion.diagnostics.count == 1)
        #expect(expansion.guilty == "songs")
        #expect([expansion.fixed(by: 0), expansion.fixed(by: 1)] == forms.map(\.source))
        #expect(forms.flatMap(\.diagnostics).isEmpty)
    }
}
