import SwiftData
import SyncMerge

/// The names that properties had in earlier versions of the models.
package struct FormerNames: Codable, Equatable {
    /// By `Entity.property`, newest first.
    var names: [String: [String]] = [:]

    package init() {}

    subscript(property: ModelProperty) -> [String] { names[property.path] ?? [] }

    /// Where a property of a class is in its records.
    func field(of property: ModelProperty, in modelClass: _ModelClass) -> Field {
        let isTaken: Bool = modelClass.syncedProperties.contains {
            $0 !== property && self[$0].contains(property.name)
        }
        // A property that has taken another's former name gets a plus sign.
        let own: String = isTaken ? property.name + "+" : property.name
        let all: [String] = self[property].filter { $0 != own }.reversed() + [own]
        return Field(all[0], laterNames: Array(all.dropFirst()))
    }

    /// The names after a change to another version of the models.
    func advanced(to classes: [_ModelClass]) -> FormerNames {
        var next = FormerNames()
        for modelClass in classes {
            for property in modelClass.attributes as [ModelProperty] + modelClass.relationships {
                let original: String = property.originalName
                // An original name stays in the model after its rename is done, and must not be applied twice.
                let isRenamed: Bool =
                    !original.isEmpty && original != property.name && !self[property].contains(original)
                let former: [String] =
                    isRenamed
                    ? [original] + names["\(modelClass.name).\(original)", default: []] : self[property]
                if !former.isEmpty { next.names[property.path] = former }
            }
        }
        return next
    }

    /// The names of only some properties, which are given as `Entity.property`.
    func limited(to paths: [String]) -> FormerNames {
        var limited: FormerNames = self
        limited.names = names.filter { paths.contains($0.key) }
        return limited
    }

    /// Keeps, for each property, the longer of two histories.
    func merging(_ other: FormerNames) -> FormerNames {
        var merged: FormerNames = self
        merged.names.merge(other.names) { $1.count > $0.count ? $1 : $0 }
        return merged
    }
}

extension _ModelClass {
    /// The properties that are fields of a record.
    var syncedProperties: [ModelProperty] { attributes + toOnes }
}
