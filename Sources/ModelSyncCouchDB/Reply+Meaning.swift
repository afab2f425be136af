import Foundation

// What a reply says, whether it is CouchDB's or that of a proxy in front of it.
extension HTTPExchange.Reply {
    var json: JSON { JSON(text: body) }

    var isFromCouchDB: Bool { header("X-Couch-Request-ID") != nil }

    /// The reason in an error of CouchDB's own form.
    var reason: String? {
        guard status >= 400, case let error = json, error["error"]?.string != nil else { return nil }
        return error["reason"]?.string
    }

    /// CouchDB answers 401 to a token that has expired, and 400 to one that is malformed or wrongly signed.
    var refusesSignIn: Bool {
        guard status == 400, let reason = reason?.lowercased() else { return status == 401 }
        return ["token", " claim", "header parameter", "signature", "hmac"].contains(where: reason.contains)
    }

    /// Whether CouchDB denies this user. Its lockout after wrong passwords does not count, since that ends in minutes.
    var isForbidden: Bool {
        status == 403 && reason?.contains("temporarily locked") == false
    }

    /// Whether CouchDB has no such thing. A proxy that has lost its way to CouchDB answers 404 too.
    var isNotFound: Bool { status == 404 && reason != nil }

    /// Whether the same request may get another answer in a moment.
    var mayPass: Bool {
        switch status {
        case 400, 403, 404: reason == nil
        case 408, 429: true
        // With a list of results, a status of 500 says only that some of the documents failed.
        case 500...: json.elements == nil
        default: false
        }
    }

    var sessionCookie: String? {
        header("Set-Cookie")?.split { ";, ".contains($0) }.first { $0.hasPrefix("AuthSession=") }.map(
            String.init)
    }

    /// How long the server asks to be left alone, up to a day. The header has seconds, or a date.
    var requestedPause: Duration? {
        guard let text = header("Retry-After")?.trimmingCharacters(in: .whitespaces) else { return nil }
        let format = DateFormatter()
        format.locale = Locale(identifier: "en_US_POSIX")
        format.dateFormat = "EEE, dd MMM yyyy HH:mm:ss zzz"
        let seconds: Double? =
            UInt64(text).map { Double($0) } ?? format.date(from: text)?.timeIntervalSinceNow
        return seconds.map { .seconds(min(max(0, $0), 24 * 3600)) }
    }
}
