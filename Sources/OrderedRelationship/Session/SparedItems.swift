import SwiftData

/// The items that the save under way has taken out of deleted owners' lists, so that their cascades would not reach them.
final class SparedItems {
    struct Place {
        let form: any OwnedForm
        let owner: AnyObject
        let holder: AnyObject
        let item: AnyObject
    }

    private var places: [Place] = []

    func add(_ place: Place) {
        places.append(place)
    }

    func forgetAll() {
        places = []
    }

    /// Comes after a save that failed, since an owner's deletion can then be taken back. The next save spares them again.
    func putBack(in session: ListSession) {
        for place in places.reversed() {
            place.form.mendCascade(through: place.holder, to: place.item, of: place.owner, session)
        }
        forgetAll()
    }
}
