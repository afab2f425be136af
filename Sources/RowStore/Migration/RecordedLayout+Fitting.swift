// Whether a schema can use a store as it is.
extension RecordedLayout {
    /// Whether opening the store with a schema, to write, would leave this record as it is.
    package func isComplete(for schema: StoreSchema) throws -> Bool {
        let merge = LayoutMerge(schema, into: layout)
        guard let merged = try? merge.result() else { return false }
        return try merged.allowingInserts(by: merge.wanted, attributes) == layout && knows(schema.layout)
    }

    /// Whether a schema can read the tables as they are, and perhaps write them.
    package func serves(_ schema: StoreSchema, writing: Bool) -> Bool {
        let merge = LayoutMerge(schema, into: layout)
        guard let merged = try? merge.result() else { return false }
        return (writing ? merged.allowingInserts(by: merge.wanted, attributes) : merged).storage
            == layout.storage
    }

    /// Whether the store has each of a schema's properties under the same name, in the same form.
    package func includes(_ schema: StoreSchema) -> Bool {
        let merge = LayoutMerge(schema, into: layout)
        return merge.names.isEmpty && (try? merge.result().withoutHints) == layout.withoutHints
    }
}

extension StoreLayout {
    /// The layout in which a schema can insert rows: what it does not name, and has no default for, is optional.
    func allowingInserts(by schema: StoreLayout, _ notes: [String: RecordedLayout.AttributeNotes])
        -> StoreLayout
    {
        mappingEntities { entity in
            guard let own = schema[entity.name] else { return }
            // It inserts no rows of the subclasses that it lacks.
            let lacking: [String] = entity.subclasses(notIn: own)
            let named: [String] =
                own.properties.map(\.name)
                + entity.properties.map(\.name).filter {
                    StoreLayout.Entity.declaringClass(of: $0).map(lacking.contains) ?? false
                }
            for (offset, attribute) in entity.attributes.enumerated() where !named.contains(attribute.name) {
                let fallback: AttributeDefault = notes["\(entity.name).\(attribute.name)"]?.fallback ?? .null
                if fallback == .null { entity.attributes[offset].isOptional = true }
            }
            for (offset, link) in entity.relationships.enumerated()
            where !named.contains(link.name) && !link.isToMany {
                entity.relationships[offset].isOptional = true
            }
        }
    }

    /// The layout less all that makes no difference to the statements that read and write rows.
    fileprivate var storage: StoreLayout {
        mappingEntities { entity in
            entity.indexes = []
            entity.uniques = []
            for offset in entity.attributes.indices { entity.attributes[offset].hashModifier = nil }
            for offset in entity.relationships.indices {
                entity.relationships[offset].hashModifier = nil
                entity.relationships[offset].isOptional = true
            }
        }
    }
}
