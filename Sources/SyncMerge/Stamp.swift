/// Orders the writes of one cell. The greater stamp wins.
///
/// It is a timestamp that a wrong clock cannot turn back. Say that a title was written at 10:05, and a device whose clock shows
/// 10:00 downloads and edits it. The edit gets 10:05 and a millisecond, so the value that it replaced never returns.
package struct Stamp: Comparable, Hashable, Sendable {
    package static let zero = Stamp(time: 0)

    /// When a user's edit was saved, in milliseconds since 1970, raised above the stamp that it replaced.
    package var time: Int64
    /// How many weak writes have followed that edit.
    package var step: Int64
    /// The version of the models that wrote the value, or 0 if that is not known.
    package var version: Int64
    /// Where two devices' stamps are otherwise equal, it makes the cells that were written together choose one device.
    /// For a group it is a hash of the values. For a migration it is greater the earlier that ran.
    package var salt: Int64

    package init(time: Int64, step: Int64 = 0, version: Int64 = 0, salt: Int64 = 0) {
        self.time = time
        self.step = step
        self.version = version
        self.salt = salt
    }

    package static func < (left: Stamp, right: Stamp) -> Bool {
        (left.time, left.step, left.version, left.salt) < (right.time, right.step, right.version, right.salt)
    }
}

/// Some saves that wrote one cell, of which only the last value is left.
package struct Edit: Equatable, Sendable {
    package var time: Int64
    /// How many of the saves were a user's. With none the edit is *weak*: it beats only the value that it replaces.
    package var count: Int64
    package var version: Int64

    package var isWeak: Bool { count == 0 }

    package init(time: Int64, count: Int64 = 1, version: Int64 = 0) {
        assert(count >= 0)
        self.time = time
        self.count = count
        self.version = version
    }

    package static func weak(at time: Int64 = 0, version: Int64 = 0) -> Edit {
        Edit(time: time, count: 0, version: version)
    }

    /// The stamp of the edit, which is above the one that it replaces whatever the clock says.
    ///
    /// Each save counts, so a store that was copied between two saves gives the second the greater stamp.
    package func stamp(after replaced: Stamp, salt: Int64 = 0) -> Stamp {
        isWeak
            ? Stamp(
                time: replaced.time, step: replaced.step + 1, version: version,
                salt: time == 0 ? salt : 1 << 51 - time)
            : Stamp(time: max(time, replaced.time + count), version: version, salt: salt)
    }
}
