import SwiftData

extension OrderedList {
    /// One row of a list. Its `id` tells apart the rows of an item that repeats.
    public struct Entry: Identifiable {
        /// The identity of a row. It lasts across moves and saves, the first too, in one context.
        ///
        /// It can be sent anywhere: only a list of the context that it came from ever uses the model that it holds.
        /// A list of another context looks the row up, if it had been saved when the identity was read.
        public struct ID: Hashable, @unchecked Sendable {
            let holder: AnyObject
            let form: (any OwnedForm)?
            let identifier: PersistentIdentifier
            let home: ListSession.Token?

            init(_ holder: AnyObject, in form: any ListForm, _ home: ListSession.Token?) {
                self.holder = holder
                self.form = form.owned
                self.home = home
                identifier = form.identifier(of: holder)
            }

            /// Returns whether two identities are of the same row.
            public static func == (lhs: ID, rhs: ID) -> Bool {
                lhs.holder === rhs.holder
            }

            /// Hashes the identity.
            public func hash(into hasher: inout Hasher) {
                hasher.combine(ObjectIdentifier(holder))
            }
        }

        /// The row's identity.
        public let id: ID
        /// The row's item.
        public let element: Element
    }
}
