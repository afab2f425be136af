// A stamp is the array of its time, version, step and salt, without the zeros at its end.
extension Stamp: Codable {
    /// Every JSON reader keeps these exactly, and counting on from them cannot overflow.
    private static let numbers: Range<Int64> = 0..<1 << 53

    package init(from decoder: any Decoder) throws {
        var container: any UnkeyedDecodingContainer = try decoder.unkeyedContainer()
        try self.init(from: &container)
    }

    package init(from container: inout any UnkeyedDecodingContainer) throws {
        func next() throws -> Int64 {
            let number: Int64 = container.isAtEnd ? 0 : try container.decode(Int64.self)
            guard Self.numbers.contains(number) else {
                throw DecodingError.dataCorruptedError(in: container, debugDescription: "A stamp is out of range.")
            }
            return number
        }
        self.init(time: try next())
        version = try next()
        step = try next()
        salt = try next()
    }

    package func encode(to encoder: any Encoder) throws {
        var container: any UnkeyedEncodingContainer = encoder.unkeyedContainer()
        try encode(to: &container)
    }

    package func encode(to container: inout any UnkeyedEncodingContainer) throws {
        try container.encode(time)
        if version != 0 || step != 0 || salt != 0 { try container.encode(version) }
        if step != 0 || salt != 0 { try container.encode(step) }
        if salt != 0 { try container.encode(salt) }
    }
}
