import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Turns the columns of attributes into values and back, without reading a large value into memory.
struct ValueFiles {
    let reader: RowReader
    /// The most bytes of an external value that stay in its record.
    let inlineLimit: Int

    private var connection: Connection { reader.connection }

    /// The value of a column. A large file is hashed once, which needs a transaction.
    func value(of column: SQLValue, _ attribute: AttributeProperty) throws -> Value {
        guard attribute.isExternal else { return Value(column) }
        guard let original = reader.store.file(named: column) else {
            guard let data = column.blob, data.count > inlineLimit else { return Value(column) }
            return Value(LargeValue(digest: Digest.of(data), size: data.count))
        }
        if let known = try known(column) { return Value(known) }
        let file: URL = existingFile(named: original.lastPathComponent) ?? original
        do {
            let size: Int = try file.resourceValues(forKeys: [.fileSizeKey]).fileSize ?? 0
            guard size > inlineLimit else { return Value(.blob(try Data(contentsOf: file))) }
            // A value that can never be sent is not worth reading.
            let digest: String =
                try size > LargeValue.sizeLimit ? Digest.of(Data(original.path.utf8)) : Digest.of(file: file)
            let value = LargeValue(digest: digest, size: size)
            try remember(column, as: value)
            return Value(value)
        } catch let error as CocoaError {
            throw RecordProblem(
                "the file of its \(attribute.path) cannot be read: \(error.localizedDescription)",
                property: attribute.name)
        }
    }

    /// The column for a value, or `nil` if it is a large one that is not on this device.
    func column(for value: Value, _ attribute: AttributeProperty, in transaction: Transaction) throws
        -> SQLValue?
    {
        guard let large = value.large else { return value.column }
        switch try source(of: large) {
        case nil:
            return nil
        case .data(let data):
            return .blob(data)
        case .file(let file):
            // A download is checked as it ends. Another row's file may have been damaged since it was hashed.
            guard
                try file == IncomingValue(large, for: reader.store).file
                    || Digest.of(file: file) == large.digest
            else {
                try connection.run(
                    #"DELETE FROM "$sync.files" WHERE file = ?1"#, [.text(file.lastPathComponent)])
                return try self.column(for: value, attribute, in: transaction)
            }
            guard attribute.isExternal else { return .blob(try Data(contentsOf: file)) }
            let column: SQLValue = try transaction.externalValue(copying: file)
            try remember(column, as: large)
            return column
        }
    }

    func has(_ value: LargeValue) throws -> Bool {
        try source(of: value) != nil
    }

    /// The whole of a value: in the file of a row or of a deleted one, just downloaded, or kept by ``keep(_:of:)``.
    func source(of value: LargeValue) throws -> ValueSource? {
        let names: [String] = try connection.texts(
            #"SELECT file FROM "$sync.files" WHERE value = ?1"#, [.text(value.text)])
        if let file = names.lazy.compactMap(existingFile).first { return .file(file) }
        let incoming: URL = IncomingValue(value, for: reader.store).file
        if FileManager.default.fileExists(atPath: incoming.path) { return .file(incoming) }
        return try connection.value(#"SELECT bytes FROM "$sync.blobs" WHERE value = ?1"#, [.text(value.text)])
            .blob
            .map(ValueSource.data)
    }

    /// Keeps a large value that a row which goes has in its own column. The store keeps those that are in files.
    func keep(_ column: SQLValue, of attribute: AttributeProperty) throws {
        guard column.blob != nil, let value = try value(of: column, attribute).large else { return }
        try connection.run(
            #"INSERT OR IGNORE INTO "$sync.blobs" VALUES (?1, ?2)"#, [.text(value.text), column])
    }

    /// Removes what was kept of deleted rows, but for some values, and forgets the files that are gone.
    func tidy(keeping needed: Set<LargeValue>) throws {
        if let folder = reader.store.deletedFolder {
            for name in (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
            where try known(.text(name)).map(needed.contains) != true {
                try? FileManager.default.removeItem(at: folder.appending(path: name))
            }
        }
        for text in try connection.texts(#"SELECT value FROM "$sync.blobs""#)
        where LargeValue(text: text).map(needed.contains) != true {
            try connection.run(#"DELETE FROM "$sync.blobs" WHERE value = ?1"#, [.text(text)])
        }
        for name in try connection.texts(#"SELECT file FROM "$sync.files""#)
        where existingFile(named: name) == nil {
            try connection.run(#"DELETE FROM "$sync.files" WHERE file = ?1"#, [.text(name)])
        }
    }

    private func existingFile(named name: String) -> URL? {
        guard let file = reader.store.file(named: .text(name)) else { return nil }
        return [file, reader.store.deletedFolder?.appending(path: name)].compactMap(\.self)
            .first { FileManager.default.fileExists(atPath: $0.path) }
    }

    private func known(_ column: SQLValue) throws -> LargeValue? {
        try connection.value(#"SELECT value FROM "$sync.files" WHERE file = ?1"#, [column]).text.flatMap(
            LargeValue.init)
    }

    private func remember(_ column: SQLValue, as value: LargeValue) throws {
        guard column.text != nil else { return }
        try connection.run(#"REPLACE INTO "$sync.files" VALUES (?1, ?2)"#, [column, .text(value.text)])
    }
}
