import Foundation
import ModelSync

/// A place in a database's changes. With only a sequence, its text is CouchDB's own.
struct FeedToken {
    /// The shards' changes come interleaved, so the last one that was seen need not be the newest.
    private static let anchorLimit: Int = 16

    var sequence: String = "0"
    /// While deletions are being left out: where the feed ended at the start. It is read again from there, in full,
    /// for the records that were deleted after they were downloaded.
    var resumption: String?
    /// The last revisions that were seen, which the database must still know.
    private(set) var anchors: [(name: String, revision: String)] = []

    var text: String {
        guard resumption != nil || !anchors.isEmpty else { return sequence }
        let json: JSON = [
            "since": JSON(sequence), "resume": resumption.map { JSON($0) },
            "anchors": JSON(anchors.map { JSON([JSON($0.name), JSON($0.revision)]) }),
        ]
        return String(decoding: json.text, as: UTF8.self)
    }

    init(_ text: String?) {
        guard let text else { return }
        let members: [String: JSON] = JSON(text: Data(text.utf8)).members
        sequence = members["since"]?.string ?? text
        resumption = members["resume"]?.string
        for pair in members["anchors"]?.elements?.compactMap({ $0.elements?.compactMap(\.string) }) ?? []
        where pair.count == 2 {
            anchors.append((pair[0], pair[1]))
        }
    }

    mutating func anchor(_ document: Document) {
        guard document.record.name.utf8.count <= 256 else { return }
        anchors.removeAll { $0.name == document.record.name }
        anchors = anchors.suffix(Self.anchorLimit - 1) + [(document.record.name, document.revision)]
    }
}
