// What the macro's expansions may use of iOS 18's SwiftData. Linux ignores iOS versions, so this is a module of
// its own, and code that is compiled without it is known to need only iOS 17.

import SwiftData

@freestanding(declaration)
public macro Index<T: PersistentModel>(_ indices: Schema.Index<T>.Types<T>...) =
    #externalMacro(module: "AppleMacros", type: "MarkerMacro")

@freestanding(declaration)
public macro Index<T: PersistentModel>(_ indices: [PartialKeyPath<T>]...) =
    #externalMacro(module: "AppleMacros", type: "MarkerMacro")

extension Schema {
    public final class Index<T: PersistentModel>: SchemaProperty {
        public enum Types<P: PersistentModel> {
            case binary([PartialKeyPath<P>])
            case rtree([PartialKeyPath<P>])
        }

        public init(_ indices: Types<T>...) {}
        public init(_ binaryIndices: [PartialKeyPath<T>]...) {}
    }
}
