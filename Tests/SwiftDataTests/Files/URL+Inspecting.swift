import Foundation

extension URL {
    /// The paths of all that is in a folder, at any depth, in order.
    var listing: [String] {
        get throws { try FileManager.default.subpathsOfDirectory(atPath: path).sorted() }
    }

    /// The bytes of each file in a folder. Reading them drops this process's locks, so write no open store afterwards.
    var contents: [String: Data] {
        get throws {
            let files = try listing.filter { try appending(path: $0).status.st_mode & S_IFMT == S_IFREG }
            return try Dictionary(
                uniqueKeysWithValues: files.map { ($0, try Data(contentsOf: appending(path: $0))) })
        }
    }

    var status: stat {
        get throws {
            var status = stat()
            guard stat(path, &status) == 0 else { throw CocoaError(.fileNoSuchFile) }
            return status
        }
    }

    /// The modes of all that is in a folder, in octal.
    var modes: Set<String> {
        get throws {
            try Set(listing.map { String(try appending(path: $0).status.st_mode & 0o777, radix: 8) })
        }
    }

    func sideFile(_ suffix: String) -> URL { URL(fileURLWithPath: path + suffix) }
}
