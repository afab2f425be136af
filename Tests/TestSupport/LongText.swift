/// A text of one ASCII character. `String(repeating:count:)` takes a fifth of a second to make a few megabytes.
public func longText(_ character: Unicode.Scalar, count: Int) -> String {
    String(decoding: [UInt8](repeating: UInt8(ascii: character), count: count), as: UTF8.self)
}
