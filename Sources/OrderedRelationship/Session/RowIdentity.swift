import SwiftData

/// Names a row: by its holder's identifier, or else by a token that was made before the holder had a lasting one.
///
/// An identity must not change at the first save, or SwiftUI would take the row for another and end its editing. But it
/// must also equal the one that another context reads afterwards. So the token learns its row's identifier at the save, and
/// for as long as anyone holds the token, every context is given that for the row.
enum RowIdentity: Hashable, Sendable {
    case identifier(PersistentIdentifier)
    case token(RowToken)

    init(_ saved: PersistentIdentifier) {
        self = RowToken.table.identities(of: [(nil, saved)], in: nil)[0]
    }

    static func all(of rows: [Row], in list: ListReference) -> [RowIdentity] {
        let session: ListSession? = list.session
        if let session, !session.hearsOfSaves { RowToken.table.lookForSaves(in: session.context.container) }
        return RowToken.table.identities(
            of: rows.map { ($0.holder, list.form.identifier(of: $0.holder)) }, in: session)
    }

    /// `nil` if the row has never been saved.
    var savedIdentifier: PersistentIdentifier? {
        switch self {
        case .identifier(let identifier): identifier
        case .token(let token): RowToken.table.identifier(of: token)
        }
    }

    /// The row's holder, if it is not known to be saved and belongs to a session or to none.
    func unsavedHolder(in session: ListSession?) -> AnyObject? {
        guard case .token(let token) = self, let holder = RowToken.table.holder(of: token) else { return nil }
        guard let home = token.home else { return holder }
        // A rollback takes a new row out of its context.
        return (session == nil || home === session?.token) && holder.modelContext != nil ? holder : nil
    }
}
