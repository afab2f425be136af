import Foundation
import ModelSync

/// A record as a CouchDB document: `{"_id": name, "_rev": revision, "record": body}`.
///
/// A deleted model stays a live document whose body says so. CouchDB would let any edit outlive
/// a real tombstone, where a deletion must win.
struct Document {
    /// Starts the names of the documents that are not records.
    static let reservedPrefix: String = "model-sync-"
    /// Marks the revision of a real tombstone, which must be written over with no `_rev`.
    private static let tombstonePrefix: String = "deleted:"
    /// What a document that something else wrote becomes. The engine reports it as malformed.
    private static let foreignBody = Data("{}".utf8)

    let record: SyncRecord
    /// CouchDB's own revision.
    let revision: String
    /// The other live revisions, which replication and the nodes of a cluster can leave.
    let conflicts: [String]

    /// Reads a row of `_changes` or `_all_docs`, or returns `nil` if it is not that of a record.
    ///
    /// A row that comes without its document, since that is too large, gives a malformed record.
    init?(row: [String: JSON]) {
        if let document = row["doc"]?.members, !document.isEmpty {
            self.init(document)
        } else if let value = (row["value"] ?? row["changes"]?.elements?.first)?.members {
            let members: [String: JSON?] = [
                "_id": row["id"], "_rev": value["rev"], "_deleted": value["deleted"] ?? row["deleted"],
            ]
            guard row["doc"] == nil || members["_deleted"]??.isTrue == true else { return nil }
            self.init(members.compactMapValues { $0 })
        } else {
            return nil
        }
    }

    init?(_ members: [String: JSON]) {
        guard let name = members["_id"]?.string, Self.isRecordName(name),
            let revision = members["_rev"]?.string
        else { return nil }
        self.revision = revision
        conflicts = (members["_conflicts"]?.elements?.compactMap(\.string) ?? []).sorted()
        record =
            members["_deleted"]?.isTrue == true
            ? SyncRecord(name: name, revision: Self.tombstonePrefix + revision, body: Data())
            : SyncRecord(name: name, revision: revision, body: members["record"]?.text ?? Self.foreignBody)
    }

    private static func isRecordName(_ name: String) -> Bool {
        !name.isEmpty && !name.hasPrefix("_") && !name.hasPrefix(reservedPrefix)
    }

    /// The JSON to upload, or `nil` if CouchDB could not store the record.
    static func json(for record: SyncRecord) -> JSON? {
        let body = JSON(text: record.body)
        guard isRecordName(record.name), record.body.count <= SyncRecord.sizeLimit, body.isObject else {
            return nil
        }
        let revision: String? = record.revision.flatMap { $0.hasPrefix(tombstonePrefix) ? nil : $0 }
        return ["_id": JSON(record.name), "_rev": revision.map { JSON($0) }, "record": body]
    }

    static func deletion(of name: String, revision: String) -> JSON {
        ["_id": JSON(name), "_rev": JSON(revision), "_deleted": true]
    }
}
