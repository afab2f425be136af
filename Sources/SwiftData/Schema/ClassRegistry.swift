import RowStore
import StoreContract

/// Makes the descriptions of model classes, and keeps them for the life of the process.
///
/// What a class's description says depends on which subclasses a schema has, its own or those of the classes that it
/// reaches. So there is one graph of descriptions for each set of subclasses, and most programs have only that of the empty set.
/// Ordinals and the indices of properties are the same in all graphs, which lets a model change graphs when it is inserted.
struct ClassRegistry {
    /// What is true of a class in every schema.
    final class Entry {
        let type: any _DeclaredModel.Type
        let superclass: Entry?
        let destinations: [any _DeclaredModel.Type]
        /// That of the topmost class.
        let ordinal: Int
        /// Where its own properties and links start, among those of all the classes that share the topmost.
        let start: PropertyOffsets
        /// In a topmost class: where those of the next subclass will start.
        fileprivate var next = PropertyOffsets()

        var lineage: [Entry] { (superclass?.lineage ?? []) + [self] }

        fileprivate init(_ declaration: _ModelDeclaration, superclass: Entry?, ordinal: Int) {
            let root: Entry? = superclass?.lineage[0]
            type = declaration.type
            destinations = declaration.properties.compactMap {
                ($0 as? RelationshipProperty)?.destinationType
            }
            start = root?.next ?? PropertyOffsets()
            self.superclass = superclass
            self.ordinal = root?.ordinal ?? ordinal
            // The topmost class keeps one more index, for the attribute that names a row's class.
            (root ?? self).next = PropertyOffsets(
                property: start.property + declaration.properties.count + (root == nil ? 1 : 0),
                link: start.link + destinations.count)
        }
    }

    static let shared = Locked(ClassRegistry())

    private var entries: [ObjectIdentifier: Entry] = [:]
    /// By the subclasses that they have, and then by ordinal.
    private var graphs: [Set<ObjectIdentifier>: [Int: _ModelClass]] = [:]
    private var ordinalCount: Int = 0

    /// Returns the descriptions of some classes, after making those of all the classes that they reach.
    mutating func descriptions(of types: [any _DeclaredModel.Type]) -> [_ModelClass] {
        let subclasses: [Entry] = entries(reachedFrom: types).filter { $0.superclass != nil }.sorted {
            ($0.lineage.count, "\($0.type)") < ($1.lineage.count, "\($1.type)")
        }
        let key = Set(subclasses.map(ObjectIdentifier.init))
        var new: [_ModelClass] = []
        func description(of type: any _DeclaredModel.Type) -> _ModelClass {
            let root: Entry = entry(of: type).lineage[0]
            if let known = graphs[key]?[root.ordinal] { return known }
            let made = _ModelClass(root, subclasses: subclasses.filter { $0.ordinal == root.ordinal })
            graphs[key, default: [:]][root.ordinal] = made
            new.append(made)
            for relationship in made.relationships {
                relationship.lead(to: description(of: relationship.destinationType))
            }
            return made
        }
        let found: [_ModelClass] = types.map(description)
        InverseInference.link(new.flatMap(\.relationships))
        return found
    }

    /// A subclass that is no model of its own has its superclass's entry.
    mutating func entry(of type: any _DeclaredModel.Type) -> Entry {
        if let known = entries[ObjectIdentifier(type)] { return known }
        let declaration = _ModelDeclaration(of: type)
        let made: Entry
        if declaration.type != type {
            made = entry(of: declaration.type)
        } else {
            let superclass: Entry? = declaration.superclass.map { entry(of: $0) }
            made = Entry(declaration, superclass: superclass, ordinal: ordinalCount)
            if superclass == nil { ordinalCount += 1 }
        }
        entries[ObjectIdentifier(type)] = made
        return made
    }

    private mutating func entries(reachedFrom types: [any _DeclaredModel.Type]) -> [Entry] {
        var reached: [ObjectIdentifier: Entry] = [:]
        var waiting: [any _DeclaredModel.Type] = types
        while let type = waiting.popLast() {
            for entry in entry(of: type).lineage
            where reached.updateValue(entry, forKey: ObjectIdentifier(entry)) == nil {
                waiting += entry.destinations
            }
        }
        return Array(reached.values)
    }
}

/// A place among a model's properties, and among its links.
struct PropertyOffsets {
    var property: Int = 0
    var link: Int = 0
}
