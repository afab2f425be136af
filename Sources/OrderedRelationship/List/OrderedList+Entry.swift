import SwiftData

extension OrderedList {
    /// One row of a list. Its `id` tells apart the rows of an item that repeats.
    public struct Entry: Identifiable {
        /// The identity of a row. It lasts across moves and saves, the first too.
        ///
        /// Once the row is saved, its identity is equal in every context and launch on this device, and can be encoded:
        ///
        /// ```swift
        /// let saved = try JSONEncoder().encode(queue.$tracks.entries.map(\.id))
        /// ```
        ///
        /// Like a `PersistentIdentifier`, it differs between devices.
        public struct ID: Hashable, Codable, Sendable {
            private struct Coded: Codable {
                let row: PersistentIdentifier
                let property: String?
            }

            let row: RowIdentity
            /// The property whose list it came from, unless it was decoded or that list has no owner.
            let form: (any OwnedForm)?
            /// The name of that property, if it was decoded.
            let decodedProperty: String?

            init(_ row: RowIdentity, form: (any OwnedForm)?) {
                self.row = row
                self.form = form
                decodedProperty = nil
            }

            /// Decodes an identity.
            public init(from decoder: any Decoder) throws {
                let coded = try Coded(from: decoder)
                row = RowIdentity(coded.row)
                form = nil
                decodedProperty = coded.property
            }

            /// Encodes the identity.
            ///
            /// - Throws: An `EncodingError` if the row has never been saved.
            public func encode(to encoder: any Encoder) throws {
                guard let identifier = row.savedIdentifier else {
                    let advice: String = "The row has never been saved. Save its context first."
                    throw EncodingError.invalidValue(
                        self, .init(codingPath: encoder.codingPath, debugDescription: advice))
                }
                try Coded(row: identifier, property: form?.path ?? decodedProperty).encode(to: encoder)
            }

            /// Returns whether two identities are of the same row.
            public static func == (lhs: ID, rhs: ID) -> Bool {
                lhs.row == rhs.row
            }

            /// Hashes the identity.
            public func hash(into hasher: inout Hasher) {
                hasher.combine(row)
            }
        }

        /// The row's identity.
        public let id: ID
        /// The row's item.
        public let element: Element
    }

    func ids(of rows: [Row]) -> [Entry.ID] {
        let form: (any OwnedForm)? = list.form.owned
        return RowIdentity.all(of: rows, in: list).map { Entry.ID($0, form: form) }
    }
}
