import Foundation
import Synchronization

/// An HTTP server on loopback that gives each request the next of its replies.
public final class ScriptedHTTPServer: Sendable {
    public enum Reply: Sendable {
        case json(Int, String, header: String = "")
        case hangUp
        case silence
    }

    public let url: URL
    private let listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    private let received = Mutex<[String]>([])

    public var requests: [String] { received.withLock { $0 } }

    /// With no replies, it holds its port and refuses connections. If it then hangs up, it does so until it is stopped.
    public init(_ replies: [Reply], thenHangsUp: Bool = false) throws {
        var address = sockaddr_in(
            sin_family: sa_family_t(AF_INET), sin_port: 0, sin_addr: in_addr(s_addr: inet_addr("127.0.0.1")),
            sin_zero: (0, 0, 0, 0, 0, 0, 0, 0))
        var size = socklen_t(MemoryLayout<sockaddr_in>.size)
        let status = withUnsafeMutablePointer(to: &address) { [listener] in
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                bind(listener, $0, size) | getsockname(listener, $0, &size)
            }
        }
        guard status == 0, let url = URL(string: "http://127.0.0.1:\(address.sin_port.bigEndian)/db") else {
            throw POSIXError(.EADDRINUSE)
        }
        self.url = url
        guard !replies.isEmpty else { return }
        listen(listener, 8)
        Thread.detachNewThread {
            for reply in replies { self.answer(reply) }
            while thenHangsUp && self.answer(.hangUp) {}
        }
    }

    public func stop() {
        shutdown(listener, Int32(SHUT_RDWR))
    }

    deinit {
        close(listener)
    }

    /// Returns false if the server was stopped.
    @discardableResult
    private func answer(_ reply: Reply) -> Bool {
        let descriptor = accept(listener, nil, nil)
        guard descriptor >= 0 else { return false }
        let connection = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
        var request = ""
        func isComplete() -> Bool {
            let parts = request.components(separatedBy: "\r\n\r\n")
            let length = parts[0].firstMatch(of: /Content-Length: (\d+)/).flatMap { Int($0.1) } ?? 0
            return parts.count > 1 && parts[1].utf8.count >= length
        }
        while !isComplete(), case let data = connection.availableData, !data.isEmpty {
            request += String(decoding: data, as: UTF8.self)
        }
        received.withLock { [request] in $0.append(request) }
        switch reply {
        case .json(let status, let body, let header):
            let text =
                "HTTP/1.1 \(status) X\r\nConnection: close\r\n\(header)Content-Length: \(body.utf8.count)\r\n\r\n\(body)"
            try? connection.write(contentsOf: Data(text.utf8))
        case .silence:
            Thread.detachNewThread { _ = connection.availableData }
        case .hangUp:
            break
        }
        return true
    }
}
