import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData

/// Has a list of each form, pairs and a file. Its count of edits says what all of them must hold.
@Model public final class Album {
    public var name: String = ""
    public var edits: Int = 0
    @Attribute(.externalStorage) public var cover: Data?
    @Relationship(inverse: \Track.fans) public var favorites: [Track]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship public var orderedTracks: [OrderedTrack]? = []

    @Relationship(deleteRule: .cascade, inverse: \Track.album)
    @OrderedRelationship(positionName: "position") public var storedDemos: [Track]? = []

    public init(_ name: String) {
        self.name = name
    }

    /// Makes the edit that ``AlbumContents/edit()`` makes.
    public func edit() {
        edits += 1
        var random = SplitMix64(seed: UInt64(edits))
        let removed = [
            tracks.shift(adding: Track("t\(edits)"), using: &random),
            demos.shift(adding: Track("d\(edits)"), using: &random),
        ]
        favorites = [tracks[0], demos[0]]
        cover = Data("\(edits)".utf8)
        for case let track? in removed { modelContext?.delete(track) }
    }
}

@Model public final class Track {
    public var name: String = ""
    public var position: String = ""
    public var superitem: Album.OrderedTrack?
    public var album: Album?
    public var fans: [Album]? = []

    public init(_ name: String) {
        self.name = name
    }
}

/// What an album holds, as plain values.
public struct AlbumContents: Equatable {
    public private(set) var edits = 0
    public private(set) var tracks: [String] = []
    public private(set) var demos: [String] = []
    private var favorites: [String] = []
    private var cover: Data?

    /// What an album must hold after some edits.
    public init(edits: Int) {
        for _ in 0..<edits { edit() }
    }

    public init(_ album: Album) {
        edits = album.edits
        cover = album.cover
        tracks = album.tracks.map(\.name)
        demos = album.demos.map(\.name)
        favorites = (album.favorites ?? []).map(\.name).sorted()
    }

    private mutating func edit() {
        edits += 1
        var random = SplitMix64(seed: UInt64(edits))
        _ = tracks.shift(adding: "t\(edits)", using: &random)
        _ = demos.shift(adding: "d\(edits)", using: &random)
        favorites = [demos[0], tracks[0]]
        cover = Data("\(edits)".utf8)
    }
}

extension Array {
    /// Removes an element if there are four, moves one, and inserts one. Returns the one that it removed.
    fileprivate mutating func shift(adding new: Element, using random: inout SplitMix64) -> Element? {
        let removed = count < 4 ? nil : remove(at: .random(in: indices, using: &random))
        if !isEmpty {
            let moved = remove(at: .random(in: indices, using: &random))
            insert(moved, at: .random(in: 0...count, using: &random))
        }
        insert(new, at: .random(in: 0...count, using: &random))
        return removed
    }
}
