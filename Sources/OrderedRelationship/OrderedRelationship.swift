@_exported import OrderingCore
import SwiftData

/// Gives a to-many relationship an array that keeps its order, and an ``OrderedList`` to edit it with.
///
/// In the **linked** form, the macro generates an entry model between the owner and its items:
///
/// ```swift
/// @Model final class Playlist {
///     @Relationship(deleteRule: .cascade)
///     @OrderedRelationship var orderedSongs: [OrderedSong]? = []  // songs, $songs and OrderedSong
///     init() {}
/// }
/// @Model final class Song {
///     var superitem: Playlist.OrderedSong?
///     init() {}
/// }
/// ```
///
/// With `positionName` it is in the **direct** form: each child stores its own position, and there is
/// no entry model. Assigning the array writes the fewest records that give its order, in O(n log n).
///
/// - Parameters:
///   - containingClassName: Linked: the owner. The default is the enclosing class.
///   - itemClassName: Linked: the items' class. The default is the element type less its first word.
///   - inverseRelationshipName: Linked: the item's relationship to its entry, `"superitem"` by default.
///     Make it an array to let an item repeat, and be in many lists.
///   - arrayVariableName: The array's name. The default is the property's name less its first word.
///   - deleteRule: Linked: `.cascade` deletes an item that is out of every list at the next save, and
///     `.nullify` keeps it.
///   - positionName: Direct: the child's `String` attribute that holds its position.
///   - legacyPositionName: Direct: an attribute that orders children with no position. It is only read,
///     unless `writesLegacy` is true.
///   - indexed: Whether pages and appends fetch their own rows, and leave the rest unloaded. The linked form gives
///     its entry an `#Index`, which needs iOS 18. In the direct form, give the child one on its owner and position.
///   - repeats: Linked: false shows a shared item once in each list, even if two devices both add it.
///   - writesLegacy: Direct: whether the legacy attribute is written too, for old versions of the app to sort by.
@attached(peer, names: arbitrary)
public macro OrderedRelationship(
    containingClassName: String? = nil, itemClassName: String? = nil, inverseRelationshipName: String? = nil,
    arrayVariableName: String? = nil, deleteRule: Schema.Relationship.DeleteRule = .cascade,
    positionName: String? = nil, legacyPositionName: String? = nil, indexed: Bool = false,
    repeats: Bool = true,
    writesLegacy: Bool = false
) = #externalMacro(module: "OrderedRelationshipMacros", type: "OrderedRelationshipMacro")

/// The same macro with `positionName` first, as the direct form is usually written.
///
/// ```swift
/// @Relationship(deleteRule: .cascade, inverse: \Step.recipe)
/// @OrderedRelationship(positionName: "position") var storedSteps: [Step]? = []  // steps and $steps
/// ```
///
/// The linked form's arguments are accepted here only so that mixing the forms gets a clear error.
@attached(peer, names: arbitrary)
public macro OrderedRelationship(
    positionName: String, legacyPositionName: String? = nil, containingClassName: String? = nil,
    itemClassName: String? = nil, inverseRelationshipName: String? = nil, arrayVariableName: String? = nil,
    deleteRule: Schema.Relationship.DeleteRule = .cascade, indexed: Bool = false, repeats: Bool = true,
    writesLegacy: Bool = false
) = #externalMacro(module: "OrderedRelationshipMacros", type: "OrderedRelationshipMacro")
