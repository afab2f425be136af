import SwiftData

/// The names that properties had in earlier versions of the models, newest first.
struct FormerNames: Equatable {
    /// By `Entity.property`.
    private var names: [String: [String]] = [:]

    /// How the store keeps them: a line for each property, with tabs between its path and its names.
    var text: String {
        names.sorted { $0.key < $1.key }.map { ([$0] + $1).joined(separator: "\t") }.joined(separator: "\n")
    }

    init(text: String = "") {
        for line in text.split(separator: "\n") {
            let parts: [String] = line.split(separator: "\t").map(String.init)
            names[parts.first ?? ""] = Array(parts.dropFirst())
        }
    }

    subscript(property: ModelProperty) -> [String] { names[property.path] ?? [] }

    /// The names after a change to another version of the models.
    func advanced(to classes: [_ModelClass]) -> FormerNames {
        var next: FormerNames = FormerNames()
        for modelClass in classes {
            for property in modelClass.syncedProperties {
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
