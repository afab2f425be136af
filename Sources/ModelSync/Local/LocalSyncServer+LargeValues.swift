import Foundation
import SwiftDataSQLite

extension LocalSyncServer: LargeValueServer {
    /// Returns the indices of the pieces of a value that the server lacks.
    public func missingPieces(of value: LargeValue) throws -> [Int] {
        let present = Set<Int64>(
            try naming {
                try connection.integers("SELECT number FROM pieces WHERE value = ?1", [.text(value.text)])
            })
        return (0..<value.pieceCount).filter { !present.contains(Int64($0)) }
    }

    /// Stores one piece of a value.
    public func store(_ piece: Data, at index: Int, of value: LargeValue) throws {
        try naming {
            try connection.run(
                "REPLACE INTO pieces VALUES (?1, ?2, ?3)",
                [.text(value.text), .integer(Int64(index)), .blob(piece)])
        }
    }

    /// Returns one piece of a value, or `nil` if the server lacks it.
    public func piece(at index: Int, of value: LargeValue) throws -> Data? {
        try naming {
            try connection.value(
                "SELECT bytes FROM pieces WHERE value = ?1 AND number = ?2",
                [.text(value.text), .integer(Int64(index))]
            ).blob
        }
    }

    /// Returns the values of which the server has any piece.
    public func largeValues() throws -> Set<LargeValue> {
        Set(
            try naming { try connection.texts("SELECT DISTINCT value FROM pieces") }.compactMap(
                LargeValue.init))
    }

    /// Removes all the pieces of a value. The file keeps its size, and uses the room again.
    public func remove(_ value: LargeValue) throws {
        try naming { try connection.run("DELETE FROM pieces WHERE value = ?1", [.text(value.text)]) }
    }
}
