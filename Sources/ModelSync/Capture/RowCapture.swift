import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Turns what happened to one row into cells of its record.
struct RowCapture {
    /// What is left to do once every row has its record.
    enum Outcome {
        case none
        case deleted(String, Edit)
        /// The row is new, and its record has a row already.
        case duplicate(String)
    }

    private let naming: Naming

    private var session: Session { naming.session }
    private var stage: Stage { session.stage }

    init(_ naming: Naming) {
        self.naming = naming
    }

    func capture(_ values: RowValues, at place: Int) throws -> Outcome {
        let edits: RowEdits = values.edits
        let name: String = try naming.name(at: place, values: values)
        var existence: Edit? = edits.existence?.edit(stage)
        var implied: [ModelProperty] = []
        let record: LocalRecord
        if naming.isNew(place) {
            guard values.columns != nil || edits.existence != nil else { return .none }
            guard let made = try create(name, values, isShared: naming.shared.contains(place)) else {
                return .none
            }
            record = made
            // One of the writes was the insertion.
            if edits.existence?.isMigration == false { existence?.count -= 1 }
            if existence?.count == 0 && values.columns != nil { existence = nil }
        } else {
            guard let known = try session.records[name] else { return .none }
            record = known
            session.touch(name)
            if let existence, values.columns != nil || existence.count > 1 {
                implied = try editsSinceUndo(of: record, values)
            }
        }
        try write(values, to: record, isNew: naming.isNew(place), implied: implied.map { ($0, existence) })
        guard record.row == edits.row else { return values.columns == nil ? .none : .duplicate(name) }
        guard values.columns == nil else {
            if !record.isShown { try show(record, values) }
            if let existence {
                try session.edit(record) {
                    // Among several saves may be a deletion of the row itself, which a copy of the store can still send.
                    if existence.count == 1 { $0.restore(existence) } else { $0.setDeleted(false, existence) }
                    $0.hasValues = true
                }
                record.flags.insert(.isUnseen)
            }
            return .none
        }
        try keepLargeValues(values)
        record.flags.remove(.isShown)
        session.records.save(record)
        guard let existence else { return .none }
        // A migration does not delete what another device has made or edited in the new version.
        if existence.isWeak && record.content.cells.values.contains(where: stage.isPassed)
            && !naming.isNew(place)
        {
            return .none
        }
        for link in edits.type.modelClass.toOnes where link.isOneToOne {
            try RivalClaims(session).withdraw(on: link, of: record, existence)
        }
        return .deleted(name, existence)
    }

    private func show(_ record: LocalRecord, _ values: RowValues) throws {
        session.records.show(record, asRow: values.edits.row, values.edits.type)
        for name in try session.dependents.takeLinks(to: record.name) { session.touch(name) }
    }

    /// Returns `nil` if the row has nothing to say: it is gone, the value is missing, or its file cannot be read.
    private func value(of property: ModelProperty, in values: RowValues, named name: String) throws -> Value?
    {
        guard values.has(property) else { return nil }
        let column: SQLValue = values[property]
        if let link = property as? RelationshipProperty {
            return Value(link: try naming.name(ofRow: column.integer, in: link.destination))
        }
        guard values.concreteClass.map(property.belongs) ?? true else { return nil }
        // A required attribute lacks a value only if a build that does not require it left it so.
        guard let attribute = property as? AttributeProperty, attribute.isOptional || !column.isNull else {
            return nil
        }
        do {
            return try session.files.value(of: column, attribute)
        } catch let problem as RecordProblem {
            guard values.columns != nil,
                !(session.unreadable[name] ?? []).contains(where: { $0.attribute === attribute })
            else { return nil }
            let type: ModelType = values.edits.type
            var note: EditLog.Note =
                values.edits.properties[attribute.column]
                ?? EditLog.Note(
                    entity: type.name, row: values.edits.row,
                    property: session.reader.view.storedName(of: attribute.name, in: type.name))
            note.count = max(1, note.count)
            try session.log.put(note)
            session.unreadable[name, default: []].append((attribute, problem))
            session.touch(name)
            return nil
        }
    }

    /// A record that other devices can make too starts weak, and a value that is not the default a step above one that is.
    ///
    /// Returns `nil` if nothing has happened to the row but its insertion.
    private func create(_ name: String, _ values: RowValues, isShared: Bool) throws -> LocalRecord? {
        let edits: RowEdits = values.edits
        let type: ModelType = edits.type
        let insertion = Edit(time: edits.existence?.firstTime ?? 0, version: stage.version)
        var content = Record(type: type.name)
        content.cells.reserveCapacity(type.properties.count)
        for property in type.properties {
            guard var value = try value(of: property, in: values, named: name) else { continue }
            var stamp: Stamp = insertion.stamp(after: .zero)
            if isShared {
                if value.link == name { value = .null }
                let isSet: Bool = try type.group(of: property).contains {
                    try values[$0] != ($0 as? AttributeProperty)?.defaultColumn() ?? .null
                }
                let edit: Edit =
                    edits.existence?.isMigration == true ? stage.weakEdit : .weak(version: stage.version)
                stamp = edit.stamp(after: Stamp(time: 0, step: isSet && value != .null ? 1 : 0))
            }
            let field: Field = type.field(property)
            content.cells[field.name] = Cell(value, stamp)
            for later in field.laterNames { content.cells[later] = Cell(value, stamp) }
        }
        // Another build may have saved a subclass that this one lacks. No device may take that for the base class.
        if type.modelClass.classAttribute == nil,
            let subclass = try session.reader.className(ofRow: edits.row, in: type.modelClass.table),
            !subclass.isNull
        {
            content.cells[ModelType.classField.name] = Cell(Value(subclass), insertion.stamp(after: .zero))
        }
        let record: LocalRecord =
            try isShared ? meet(content, named: name, edits, insertion) : LocalRecord(name: name, content)
        if record.id == nil && !record.isDirty {
            record.flags.formUnion([.hasLocalChanges, .serverLacksValues, .isUnseen])
        }
        if isShared || values.columns == nil || !edits.properties.isEmpty || edits.existence?.count ?? 0 > 1
            || session.unreadable[name] != nil
        {
            session.touch(name, affectingChildren: isShared)
            if !record.isShown { try show(record, values) }
        } else {
            // The row is just what the record says, so most new records need no projection.
            record.row = edits.row
            record.flags.insert(.isShown)
            try session.records.handOver(record)
            return nil
        }
        return record
    }

    /// Before a store's first download, a model with an identity may be one that the user has long since deleted. After
    /// it, making one is a user's act, which beats the deletions so far.
    private func meet(_ made: Record, named name: String, _ edits: RowEdits, _ insertion: Edit) throws
        -> LocalRecord
    {
        var made: Record = made
        let isMigration: Bool = edits.existence?.isMigration == true
        let isDeliberate: Bool = try !isMigration && session.state[.hasDownloaded] != nil
        guard let known = try session.records[name], known.type == made.type else {
            if isDeliberate { made.setDeleted(false, insertion) }
            if isMigration { for field in made.cells.keys { stage.didWrite(Field(field), of: name) } }
            let record = LocalRecord(name: name, made)
            record.flags.set(.isOnlyHere, isDeliberate)
            return record
        }
        let wasDeletedHere: Bool = !known.isShown && known.row != nil
        if !isMigration && (wasDeletedHere || (isDeliberate && known.isDead)) {
            made = made.succeeding(known.content, ties: edits.type.tiedFields)
            made.existence.stamp = insertion.stamp(after: known.content.latestExistenceStamp)
            known.flags.insert(.isUnseen)
        }
        try session.edit(known) { $0 = made.yielding(to: $0).joined(with: $0) }
        return known
    }

    /// An undo inserts the row as it was when it went, with whatever was edited before the next save.
    private func editsSinceUndo(of record: LocalRecord, _ values: RowValues) throws -> [ModelProperty] {
        let former: Record = record.formerBody.flatMap { try? Record(body: $0) } ?? record.content
        let type: ModelType = values.edits.type
        return try type.properties.filter { property in
            guard let value = try value(of: property, in: values, named: record.name) else { return false }
            let old: Value? = former[type.field(property)]?.value
            guard let attribute = property as? AttributeProperty else {
                return value != .null && value != old
            }
            guard let old else {
                return try !former.hasValues || values[attribute] != attribute.defaultColumn() ?? .null
            }
            // The row never had a value that this version cannot read, or that had yet to be downloaded.
            return try attribute.accepts(old) && !value.isSame(as: old)
                && old.large.map(session.files.has) != false
        }
    }

    private func write(
        _ values: RowValues, to record: LocalRecord, isNew: Bool,
        implied: [(property: ModelProperty, edit: Edit?)]
    ) throws {
        guard !values.edits.properties.isEmpty || !implied.isEmpty else { return }
        let type: ModelType = values.edits.type
        var edits: [ModelProperty: Edit] = [:]
        for property in type.properties {
            let noted: Edit? = values.edits.properties[property.column]?.edit(stage)
            guard let edit = noted ?? implied.first(where: { $0.property === property })?.edit,
                let value = try value(of: property, in: values, named: record.name),
                value.link != record.name || record.row == values.edits.row,
                !edit.isWeak || stage.mayWrite(type.field(property), of: record)
            else { continue }
            // One write that leaves what the record has only shows that again, as when an undo restores a link.
            if isNew || edit.count > 1
                || record.content[type.field(property)]?.value.isSame(as: value) != true
            {
                edits[property] = edit
            }
        }
        // A row that was deleted, or whose list was, can be dragged in a list that it has left. That means nothing.
        for (link, tied) in type.declared.ties
        where edits[link] == nil && tied.contains(where: { edits[$0] != nil }) {
            guard let seen = try value(of: link, in: values, named: record.name)?.link,
                seen != record.link(type.field(link))
            else { continue }
            for attribute in tied { edits[attribute] = nil }
        }
        if let last = edits.values.filter({ !$0.isWeak }).max(by: { $0.time < $1.time }) {
            for attribute in malformedAttributes(of: record, type) where edits[attribute] == nil {
                edits[attribute] = last
            }
        }
        for property in type.properties.reversed() where edits[property] != nil {
            try writeGroup(of: property, values, to: record, &edits)
        }
        for link in type.modelClass.toOnes where link.isOneToOne {
            guard let note = values.edits.properties[link.column], !isNew, values.columns != nil else {
                continue
            }
            try RivalClaims(session).withdraw(on: link, of: record, note.edit(stage) ?? stage.weakEdit)
        }
        try releaseIdentities(values, of: record)
    }

    /// Takes the edits of the group's members out of `edits`. Links come first, so a tied attribute is edited in its new place.
    private func writeGroup(
        of property: ModelProperty, _ values: RowValues, to record: LocalRecord,
        _ edits: inout [ModelProperty: Edit]
    ) throws {
        let type: ModelType = values.edits.type
        var edit: Edit = stage.weakEdit
        var fields: [(field: Field, value: Value)] = []
        var tied: [Field] = []
        for member in type.group(of: property) {
            let own: Edit? = edits.removeValue(forKey: member)
            // A row that an undo has restored shows its own values, whatever the record has been given since.
            let isRestored: Bool = values.columns != nil && values.edits.existence != nil
            let known: Value? = own == nil && !isRestored ? record.content[type.field(member)]?.value : nil
            guard let value = try known ?? value(of: member, in: values, named: record.name) else { continue }
            fields.append((type.field(member), value))
            guard let own else { continue }
            if !own.isWeak { edit.time = edit.isWeak ? own.time : max(edit.time, own.time) }
            edit.count += own.count
            tied += type.attributes(tiedTo: member).map(type.field)
            if member is RelationshipProperty { record.flags.insert(.isUnseen) }
        }
        let salt: Int64 = fields.count > 1 || !tied.isEmpty ? Checksum.salt(of: fields.map(\.value)) : 0
        if edit.isWeak { for (field, _) in fields { stage.didWrite(field, of: record.name) } }
        try session.edit(record) { content in
            for (link, attributes) in type.declared.ties where attributes.contains(property) {
                content.tie(type.field(property), to: type.field(link))
            }
            content.write(fields, edit, salt: salt, tying: tied)
        }
    }

    /// An edit of a row also sends its own values in place of those that no version of the app could read.
    private func malformedAttributes(of record: LocalRecord, _ type: ModelType) -> [AttributeProperty] {
        guard record.isShown else { return [] }
        return type.modelClass.attributes.filter { attribute in
            guard let cell = record.content[type.field(attribute)] else { return false }
            return !attribute.couldSuitAnotherVersion(cell, than: stage.version)
                && !attribute.accepts(cell.value)
        }
    }

    /// Another model can take a deleted one's identity, and must not get its relationships.
    private func releaseIdentities(_ values: RowValues, of record: LocalRecord) throws {
        let type: ModelType = values.edits.type
        for link in type.modelClass.toOnes
        where values.columns?[link.column].isNull == true && !type.ownerLinks.contains(link) {
            guard values.edits.properties[link.column]?.value.isNull == false,
                let name = record.link(type.field(link)),
                let released = ModelType.releasedName(name), try session.records[name]?.isDead != true
            else { continue }
            try session.edit(record) { $0.write([(type.field(link), .link(released))], .weak()) }
        }
    }

    private func keepLargeValues(_ values: RowValues) throws {
        for attribute in values.edits.type.modelClass.attributes where attribute.isExternal {
            try session.files.keep(values[attribute], of: attribute)
        }
    }
}
