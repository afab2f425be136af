import Foundation
import ModelSync
import StoreContract

/// Where a database is. It has no credentials, so it can go into an error.
struct DatabaseAddress: Sendable {
    private static let environmentLock = Locked(())

    let text: String
    /// The address of the server that has the database.
    let root: String

    /// The error never repeats the URL, in which a password may be anywhere.
    init(_ url: URL, allowsPlainHTTP: Bool) throws(SyncError) {
        var parts = URLComponents(url: url, resolvingAgainstBaseURL: true) ?? URLComponents()
        guard
            ![parts.percentEncodedPath, parts.query, parts.fragment].contains(where: {
                $0?.contains("@") == true
            })
        else {
            throw SyncError(
                .misconfigured,
                "The CouchDB URL has an @ after its host, as when a password has a /, ? or # in it. "
                    + "Pass the user and the password apart from the URL.")
        }
        parts.user = nil
        parts.password = nil
        parts.query = nil
        parts.fragment = nil
        while parts.percentEncodedPath.hasSuffix("/") { parts.percentEncodedPath.removeLast() }
        // CouchDB reads a plus in a path as a space.
        parts.percentEncodedPath = parts.percentEncodedPath.replacingOccurrences(of: "+", with: "%2B")
        guard let scheme = parts.scheme?.lowercased(), ["http", "https"].contains(scheme),
            let host = parts.host?.lowercased().trimmingCharacters(in: ["[", "]"]), !host.isEmpty,
            (1...65_535).contains(parts.port ?? 1), !parts.path.isEmpty, let text = parts.string,
            let slash = text.lastIndex(of: "/")
        else {
            throw SyncError(
                .misconfigured,
                "The CouchDB URL must be https or http and name a database, as in https://host/notes.")
        }
        self.text = text
        root = String(text[..<slash])
        if Self.isLoopback(host) {
            Self.exemptFromProxies(host)
        } else if scheme == "http" && !allowsPlainHTTP {
            throw SyncError(
                .misconfigured,
                "\(text) is not encrypted, so anyone on the way could read the password and the data. "
                    + "Use https, or on a private network pass `allowsPlainHTTP: true`.")
        }
    }

    private static func isLoopback(_ host: String) -> Bool {
        var address = in_addr()
        return host == "localhost" || host == "::1"
            || (inet_pton(AF_INET, host, &address) == 1 && address.s_addr.bigEndian >> 24 == 127)
    }

    /// The libcurl under `URLSession` sends even a request for loopback to the environment's proxy, and Foundation has no
    /// setting for that. So the environment is the one place to say otherwise.
    private static func exemptFromProxies(_ host: String) {
        environmentLock.withLock { _ in
            func value(_ name: String) -> String? {
                getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
            }
            let proxies: [String] = ["http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
            let exempt: [Substring] = (value("no_proxy") ?? value("NO_PROXY") ?? "").split {
                ", ".contains($0)
            }
            guard proxies.contains(where: { value($0) != nil }), exempt != ["*"], !exempt.contains(host[...])
            else { return }
            setenv("no_proxy", (exempt + [host[...]]).joined(separator: ","), 1)
        }
    }
}
