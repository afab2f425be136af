/// Finds models among a context's unsaved changes. Each answer may have more than was asked for, and never fewer.
package protocol UnsavedChanges {
    /// One model of each class among those that are inserted or changed.
    var samples: [AnyObject] { get }
    /// Whether nothing is inserted or deleted, and no relationship has changed.
    var areOnlyToAttributes: Bool { get }

    /// The inserted models of a class and its subclasses.
    func inserted(_ type: Any.Type) -> [AnyObject]
    /// The models of a property's type that are inserted, or have had the property set.
    func models(setting keyPath: AnyKeyPath) -> [AnyObject]
    /// The models that have joined a to-many, in the order that they joined, or `nil` if it is loaded.
    func joiners(ofUnloaded toMany: AnyKeyPath, in owner: AnyObject) -> [AnyObject]?
    /// A test of whether a model of a property's type is inserted, or has had the property set.
    func settingTest(for keyPath: AnyKeyPath) -> (AnyObject) -> Bool
}
