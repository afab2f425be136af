import Foundation
import Observation

/// The results of a fetch, kept up to date, for Observation to follow.
///
/// ```swift
/// let favorites = try ResultsObserver<Song, Never>(filterBy: #Predicate { $0.isFavorite }, modelContext: context)
/// ```
///
/// Observers are told when this context's edits, or a save by any context, process or sync, may have changed which
/// models match or their order. The next read fetches again. Use it where its context is used.
public final class ResultsObserver<Element: PersistentModel, SectionTitle: Hashable>: Observable,
    CustomDebugStringConvertible
{
    /// The context that the results are in.
    public let modelContext: ModelContext

    private let live: LiveFetch<Element>
    private let title: ((Element) -> SectionTitle)?
    private var heldResults = FetchResultsCollection<Element>(endIndex: 0) { [][$0] }
    private var heldSections: SectionedResults<Element, SectionTitle>?

    init(
        _ descriptor: FetchDescriptor<Element>, in context: ModelContext, on actor: (any Actor)?,
        sections: (keyPath: PartialKeyPath<Element>, title: (Element) -> SectionTitle)? = nil
    ) throws {
        modelContext = context
        title = sections?.title
        live = try LiveFetch(
            descriptor, sectionBy: sections?.keyPath, in: context.workspace, Announcer(on: actor))
        arrange()
    }

    /// Which models it fetches, and in what order.
    public var fetchDescriptor: FetchDescriptor<Element> {
        update()
        return live.descriptor
    }

    /// Which models match, or `nil` for all.
    public var filterBy: Predicate<Element>? {
        get { fetchDescriptor.predicate }
        set { live.descriptor.predicate = newValue }
    }

    /// The order of the results.
    public var sortBy: [SortDescriptor<Element>] {
        get { fetchDescriptor.sortBy }
        set { live.descriptor.sortBy = newValue }
    }

    /// The property whose values title the sections, if there are any.
    public var sectionBy: PartialKeyPath<Element>? { live.sectionBy }

    /// The models that match. A value that is assigned lasts until the next change.
    ///
    /// If they cannot be fetched, they stay as they were, and the context's next fetch or save throws the reason.
    ///
    /// - Complexity: One fetch after a change, and otherwise O(1).
    public var results: FetchResultsCollection<Element> {
        get {
            update()
            return heldResults
        }
        set {
            heldResults = newValue
            live.watch.announcer.announceHere()
        }
    }

    /// The results in sections, or `nil` if it was made with no `sectionBy`. A `nil` title is the empty string.
    public var sections: SectionedResults<Element, SectionTitle>? {
        get {
            update()
            return heldSections
        }
        set {
            heldSections = newValue
            live.watch.announcer.announceHere()
        }
    }

    /// The type of the models, and how many there were at the last read.
    public var debugDescription: String { "ResultsObserver<\(Element.self)>(\(heldResults.count) results)" }

    /// Returns the model at a section and a row, if there is one. Results with no sections are section 0.
    public func element(at indexPath: IndexPath) -> Element? {
        guard indexPath.count == 2 else { return nil }
        let section: Int = indexPath[0]
        let row: Int = indexPath[1]
        guard let sections else {
            return section == 0 && heldResults.indices.contains(row) ? heldResults[row] : nil
        }
        return sections.indices.contains(section) && sections[section].indices.contains(row)
            ? sections[section][row] : nil
    }

    /// Returns the section and the row of a model, if it is among the results.
    ///
    /// - Complexity: O(n).
    public func indexPath(for element: Element) -> IndexPath? {
        guard let sections else { return heldResults.firstIndex(of: element).map { [0, $0] } }
        for (offset, section) in sections.enumerated() {
            if let row = section.firstIndex(of: element) { return [offset, row] }
        }
        return nil
    }

    private func update() {
        // The access comes first, so that a commit is either in the fetch or announced to this reader.
        live.watch.announcer.access()
        if live.fetchIfStale() { arrange() }
    }

    private func arrange() {
        let models: [Element] = live.models
        heldResults = FetchResultsCollection(endIndex: models.count) { models[$0] }
        heldSections = title.map { SectionedResults(models, title: $0) }
    }
}
