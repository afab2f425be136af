import SyncMerge

// A stamp is the array of its time, version, step and salt, without the zeros at its end.
extension KeyedDecodingContainer {
    func stamp(_ key: Key) throws -> Stamp? {
        guard contains(key) else { return nil }
        var numbers: any UnkeyedDecodingContainer = try nestedUnkeyedContainer(forKey: key)
        func next() throws -> Int64 {
            let number: Int64 = numbers.isAtEnd ? 0 : try numbers.decode(Int64.self)
            // Every JSON reader keeps these exactly, and counting on from them cannot overflow.
            guard (0..<1 << 53).contains(number) else { throw RecordProblem.notARecord }
            return number
        }
        var stamp = Stamp(time: try next())
        stamp.version = try next()
        stamp.step = try next()
        stamp.salt = try next()
        return stamp
    }
}

extension KeyedEncodingContainer {
    mutating func encode(stamp: Stamp?, _ key: Key) throws {
        guard let stamp else { return }
        var numbers: any UnkeyedEncodingContainer = nestedUnkeyedContainer(forKey: key)
        try numbers.encode(stamp.time)
        if stamp.version != 0 || stamp.step != 0 || stamp.salt != 0 { try numbers.encode(stamp.version) }
        if stamp.step != 0 || stamp.salt != 0 { try numbers.encode(stamp.step) }
        if stamp.salt != 0 { try numbers.encode(stamp.salt) }
    }
}
