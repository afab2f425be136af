// The part of SwiftUI, and of its overlay for SwiftData, that the example app's views use.
// CI type-checks them against this file. It is never linked or run, and passing is no real build.
//
// Add a declaration only after finding it in the SDK's interface or in Apple's reference. Unless it is marked,
// it must be available on iOS 17. This file differs from the SDK on purpose in these ways:
// - Overloads and defaulted parameters that the views do not use are left out, so no ambiguity shows.
// - A title is a `String`, where the SDK has overloads for `LocalizedStringKey` and `StringProtocol`.
// - Most initializers and modifiers are left on the main actor, where the SDK's are `nonisolated`.
// - `Query` and `State` are property wrappers. The SDK's `@Query` is a macro, as is `@State` from Xcode 27.
// - `Primitive` and `Stub` are ours, and stand for bodies and results that the SDK hides.

@_exported import Foundation
import SwiftData

// MARK: Views and scenes

@MainActor @preconcurrency public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}

public protocol DynamicViewContent<Data>: View {
    associatedtype Data: Collection
}

@MainActor @preconcurrency public protocol Scene {
    associatedtype Body: Scene
    @SceneBuilder var body: Body { get }
}

@MainActor @preconcurrency public protocol App {
    associatedtype Body: Scene
    @SceneBuilder var body: Body { get }
    init()
}

extension App {
    public static func main() {}
}

public protocol Primitive {}

extension Primitive {
    public var body: Never { fatalError() }
}

extension Never: View, Scene, Primitive {}

struct Stub<Data: Collection>: Primitive {}
extension Stub: DynamicViewContent, Scene {}
private var stub: Stub<[Never]> { Stub() }

@resultBuilder public struct ViewBuilder {
    public static func buildExpression<Content: View>(_ content: Content) -> Content { content }
    public static func buildBlock<Content: View>(_ content: Content) -> Content { content }
    public static func buildBlock<each Content: View>(
        _ content: repeat each Content
    ) -> TupleView<(repeat each Content)> { fatalError() }
    public static func buildIf<Content: View>(_ content: Content?) -> Content? { content }
    public static func buildEither<A: View, B: View>(first: A) -> _ConditionalContent<A, B> { fatalError() }
    public static func buildEither<A: View, B: View>(second: B) -> _ConditionalContent<A, B> { fatalError() }
    public static func buildLimitedAvailability<Content: View>(_ content: Content) -> AnyView { fatalError() }
}

@resultBuilder public struct SceneBuilder {
    public static func buildBlock<Content: Scene>(_ content: Content) -> Content { content }
}

public struct AnyView: View, Primitive {}
public struct EmptyView: View, Primitive {}
public struct Image: View, Primitive {}
public struct Label<Title: View, Icon: View>: View, Primitive {}
public struct TupleView<T>: View, Primitive {}
public struct _ConditionalContent<TrueContent, FalseContent>: View, Primitive {}
extension Optional: View, Primitive where Wrapped: View {}

// MARK: State

@propertyWrapper public struct State<Value> {
    public init(wrappedValue value: Value) {}
    public var wrappedValue: Value {
        get { fatalError() }
        nonmutating set {}
    }
    public var projectedValue: Binding<Value> { fatalError() }
}

public struct Binding<Value> {}

@dynamicMemberLookup @propertyWrapper public struct Bindable<Value> {
    public var wrappedValue: Value
    public var projectedValue: Bindable<Value> { self }
    public init(wrappedValue: Value) where Value: AnyObject & Observable { fatalError() }
    public subscript<Subject>(dynamicMember keyPath: ReferenceWritableKeyPath<Value, Subject>)
        -> Binding<Subject> where Value: AnyObject
    { fatalError() }
}

public struct EnvironmentValues {}

@propertyWrapper public struct Environment<Value> {
    public init(_ keyPath: KeyPath<EnvironmentValues, Value>) {}
    public var wrappedValue: Value { fatalError() }
}

// MARK: Containers

public struct WindowGroup<Content: View>: Scene, Primitive {
    public init(@ViewBuilder content: () -> Content) {}
}

public struct NavigationPath {}

public struct NavigationStack<Data, Root: View>: View, Primitive {
    public init(@ViewBuilder root: () -> Root) where Data == NavigationPath {}
}

public struct HStack<Content: View>: View, Primitive {
    public init(@ViewBuilder content: () -> Content) {}
}

public struct List<SelectionValue: Hashable, Content: View>: View, Primitive {
    public init(@ViewBuilder content: () -> Content) where SelectionValue == Never {}
    public init(selection: Binding<Set<SelectionValue>>?, @ViewBuilder content: () -> Content) {}
}

public struct Section<Parent, Content: View, Footer>: View, Primitive {
    public init(@ViewBuilder content: () -> Content) where Parent == EmptyView, Footer == EmptyView {}
    public init(_ title: String, @ViewBuilder content: () -> Content)
    where Parent == Text, Footer == EmptyView {}
}

public struct ForEach<Data: RandomAccessCollection, ID: Hashable, Content: View>: Primitive {
    public init(_ data: Data, @ViewBuilder content: @escaping (Data.Element) -> Content)
    where Data.Element: Identifiable, ID == Data.Element.ID {}
    public init(
        _ data: Data, id: KeyPath<Data.Element, ID>, @ViewBuilder content: @escaping (Data.Element) -> Content
    ) {}
}

extension ForEach: DynamicViewContent {}

// MARK: Controls

public struct Text: View, Primitive {
    public init(_ content: String) {}
    public func bold() -> Text { self }
}

public struct TextField<Label: View>: View, Primitive {
    public init(_ title: String, text: Binding<String>) where Label == Text {}
}

public struct Button<Label: View>: View, Primitive {
    public init(_ title: String, action: @escaping @MainActor () -> Void) where Label == Text {}
    public init(_ title: String, systemImage: String, action: @escaping @MainActor () -> Void)
    where Label == SwiftUI.Label<Text, Image> {}
}

public struct Toggle<Label: View>: View, Primitive {
    public init(_ title: String, systemImage: String, isOn: Binding<Bool>)
    where Label == SwiftUI.Label<Text, Image> {}
}

public struct NavigationLink<Label: View, Destination: View>: View, Primitive {
    public init(_ title: String, @ViewBuilder destination: () -> Destination) where Label == Text {}
}

public struct EditButton: View, Primitive {
    public init() {}
}

// MARK: Modifiers

public enum Edge {
    public struct Set: Sendable {
        public static let leading = Edge.Set()
    }
}

public protocol LabelStyle {}
public struct IconOnlyLabelStyle: LabelStyle {}

extension LabelStyle where Self == IconOnlyLabelStyle {
    public static var iconOnly: IconOnlyLabelStyle { fatalError() }
}

public protocol PrimitiveButtonStyle {}
public struct BorderlessButtonStyle: PrimitiveButtonStyle {}

extension PrimitiveButtonStyle where Self == BorderlessButtonStyle {
    public static var borderless: BorderlessButtonStyle { fatalError() }
}

extension View {
    public func buttonStyle(_ style: some PrimitiveButtonStyle) -> some View { stub }
    public func labelStyle(_ style: some LabelStyle) -> some View { stub }
    public func moveDisabled(_ isDisabled: Bool) -> some View { stub }
    public func navigationTitle(_ title: String) -> some View { stub }
    public func padding(_ edges: Edge.Set, _ length: CGFloat?) -> some View { stub }
    public func toolbar<Content: View>(@ViewBuilder content: () -> Content) -> some View { stub }
    public func contextMenu<MenuItems: View>(@ViewBuilder menuItems: () -> MenuItems) -> some View { stub }
    public func contextMenu<I: Hashable, M: View>(
        forSelectionType itemType: I.Type = I.self, @ViewBuilder menu: @escaping (Set<I>) -> M,
        primaryAction: ((Set<I>) -> Void)? = nil
    ) -> some View { stub }
}

extension DynamicViewContent {
    public func onDelete(perform action: ((IndexSet) -> Void)?) -> some DynamicViewContent { stub }
    public func onMove(perform action: ((IndexSet, Int) -> Void)?) -> some DynamicViewContent { stub }
}

// MARK: Reorder containers

@available(iOS 27, *)
public struct ReorderDifference<ItemID, CollectionID> {
    public struct Destination {
        @frozen public enum Position {
            case before(ItemID)
            case end
        }

        public var collectionID: CollectionID
        public var position: Position
    }

    public var sources: [ItemID]
    public var destination: Destination
}

extension DynamicViewContent {
    @available(iOS 27, *)
    public func reorderable(collectionID: some Hashable & Sendable) -> some DynamicViewContent<Data> {
        Stub<Data>()
    }
}

extension View {
    @available(iOS 27, *)
    public func reorderContainer<Item: Identifiable, CollectionID: Hashable & Sendable>(
        for item: Item.Type, in collectionID: CollectionID.Type,
        move: @escaping (ReorderDifference<Item.ID, CollectionID>) -> Void
    ) -> some View where Item.ID: Sendable { stub }
}

// MARK: SwiftData's overlay

@MainActor @preconcurrency @propertyWrapper public struct Query<Element: PersistentModel> {
    public init() {}
    public var wrappedValue: [Element] { [] }
}

extension EnvironmentValues {
    public var modelContext: ModelContext { fatalError() }
}

extension Scene {
    public func modelContainer(for modelTypes: [any PersistentModel.Type], isUndoEnabled: Bool = false)
        -> some Scene
    { stub }
}
