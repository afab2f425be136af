// The control of .ci/checks/api-breaks: a module before and after some changes. Each break has a comment with
// the words that report it. Every other change here is allowed.

public protocol _Hook {}

public enum Color {
    case red
    #if CHANGED
    // Break: Control: EnumElement Color.green has been added as a new enum case
    case green
    #endif
}

public protocol Server {
    #if CHANGED
    // Break: Control: Func Server.required() has been added as a protocol requirement
    func required()
    // Break: Control: Func Server.sometimesDefaulted() has been added as a protocol requirement
    func sometimesDefaulted()
    func defaulted() -> Int
    var name: String { get }
    func _hook()
    #endif
}

#if CHANGED
extension Server {
    public func defaulted() -> Int { 0 }
    public var name: String { "" }
}

extension Server where Self: Equatable {
    public func sometimesDefaulted() {}
}

public protocol Model {}
public protocol Entry: _Hook {}
public struct Added {}

public struct Value {
    // Break: Control: Func Value.count() has return type change from Swift.Int to Swift.String
    public func count() -> String { "" }
    // Break: Control: Accessor Value.size.Set() has been removed
    public package(set) var size: Int
    // Break: Control: Func Value.narrowed() has been removed
    package func narrowed() {}
    // Break: Control: Constructor Value.init(_:) has been removed
}

// Break: Macro Control.Removed() has been removed or changed
// Break: Macro Control.Relabelled(old:) has been removed or changed
@attached(peer) public macro Relabelled(new: Int = 0) = #externalMacro(module: "None", type: "None")
// Break: Macro Control.Demanding() has been removed or changed
@attached(peer) public macro Demanding(value: Int) = #externalMacro(module: "None", type: "None")
// Break: Macro Control.Strict(value:) has been removed or changed
@attached(peer) public macro Strict(value: Int) = #externalMacro(module: "None", type: "None")
@attached(peer)
public macro Grown(_ renamed: Int, more: [Int] = [1, 2]) = #externalMacro(module: "None", type: "None")
#else
public protocol Model: _Hook {}
public protocol Entry {}
package protocol Shared {}

public struct Value: _Hook, Shared {
    public func count() -> Int { 0 }
    public var size: Int
    public func narrowed() {}
    public init(_ size: Int) { self.size = size }
    public init(_owner: Int) { size = _owner }
    public func _assign() {}
    package func shared() {}
}

@attached(peer) public macro Removed() = #externalMacro(module: "None", type: "None")
@attached(peer) public macro Relabelled(old: Int = 0) = #externalMacro(module: "None", type: "None")
@attached(peer) public macro Demanding() = #externalMacro(module: "None", type: "None")
@attached(peer) public macro Strict(value: Int = 0) = #externalMacro(module: "None", type: "None")
@attached(peer) public macro Grown(_ value: Int) = #externalMacro(module: "None", type: "None")
@attached(peer) public macro _Detail() = #externalMacro(module: "None", type: "None")
#endif
