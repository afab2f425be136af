import SwiftDataSQLite

// The steps of opening a store. Until the last, the store has one connection, and only one thread uses it.
extension Store {
    /// The tables as the container's schema sees them. It is replaced when another build adds to the layout.
    var view: StoreView {
        get { currentView.withLock { $0 } }
        set { currentView.withLock { $0 = newValue } }
    }

    var catalog: Catalog { view.catalog }

    /// What the store records of its layout, or `nil` if it is new.
    package func readRecordedLayout() throws -> RecordedLayout? {
        try connections.read { try $0.recordedLayout() }
    }

    /// The record of a copy of a store that one schema made. It saves decoding that.
    package func recordedLayout(knownToBe layout: StoreLayout) throws -> RecordedLayout {
        try connections.read {
            RecordedLayout(layout, text: try $0.metadata("layout") ?? "", version: try $0.metadata("version"))
        }
    }

    /// Tidies a store whose layout serves a schema, and lets other threads read it.
    package func finishOpening(_ recorded: RecordedLayout, through schema: StoreSchema) throws {
        view = StoreView(of: recorded, through: schema)
        let layout: StoreLayout = recorded.layout
        let wanted: [TextIndex] = layout.entities.flatMap(TextIndex.all)
        let missing: [TextIndex] = try connections.read { connection in
            try wanted.filter {
                try connection.value(
                    "SELECT 1 FROM sqlite_master WHERE name = ?1", [.text($0.indexes[0].name)]
                ).isNull
            }
        }
        if !isReadOnly && (files.exists || !missing.isEmpty) {
            try feed.write(to: [self]) { transactions in
                let connection: Connection = transactions[0].connection
                guard try connection.metadata("layout") == recorded.text else { return }
                for text in missing {
                    for index in text.indexes {
                        try connection.run(
                            "CREATE INDEX IF NOT EXISTS \(index.name.quoted) ON \(text.table.quoted) \(index.definition)"
                        )
                    }
                }
                // A crash, or a dropped attribute, can leave files that no row names.
                files.removeAll(except: try connection.externalFileNames(of: layout))
            }
        }
        textIndexes = isReadOnly && !missing.isEmpty ? [] : wanted
        history.isWritten = !isReadOnly
        connections.usesReaders = url != nil
        try noticeOutsideCommits()
    }

    /// Takes in what another build has added to the layout. Throws if this schema can no longer use the store.
    func followLayout(through writer: Connection) throws {
        let current: StoreView = view
        guard try writer.metadata("layout") != current.layoutText else { return }
        guard let recorded = try writer.recordedLayout(), recorded.version == current.recorded.version,
            recorded.serves(current.schema, writing: !isReadOnly)
        else { throw StoreError("it was migrated since it was opened. Open it with the new models") }
        view = StoreView(of: recorded, through: current.schema)
    }
}
