// swift-tools-version: 6.2

import CompilerPluginSupport
import Foundation
import PackageDescription

/// The folder in which a Linux toolchain ships swift-syntax. Building against it takes seconds and
/// downloads nothing. Where it is `nil`, swift-syntax is an ordinary package dependency.
let toolchainSyntax: String? = {
    guard Context.environment["ORDERED_USE_SWIFT_SYNTAX_PACKAGE"] != "1",
        let maps = FileHandle(forReadingAtPath: "/proc/self/maps")?.readDataToEndOfFile(),
        let line = String(decoding: maps, as: UTF8.self).split(separator: "\n")
            .first(where: { $0.hasSuffix("/libPackageDescription.so") }),
        let start = line.firstIndex(of: "/")
    else { return nil }
    let folder: String = URL(fileURLWithPath: String(line[start...])).deletingLastPathComponent()
        .appendingPathComponent("../../host").standardizedFileURL.path
    return FileManager.default.fileExists(atPath: folder + "/libSwiftSyntaxMacros.so") ? folder : nil
}()

/// The compiler flags that put a toolchain's folder of modules first in the search path.
///
/// SwiftPM lists the build folder before any `-I` of ours, and another package may build a different
/// swift-syntax there. So the driver starts the frontend through a script, which puts our `-I` first.
func searchingFirst(_ folder: String) -> [String] {
    let script: String = Context.packageDirectory + "/scripts/swift-frontend"
    let canRun: Bool = FileManager.default.isExecutableFile(atPath: script)
    // The driver would otherwise look for the sanitizers' libraries beside the script.
    return ["-I", folder]
        + (canRun ? ["-driver-use-frontend-path", script, "-resource-dir", folder + "/.."] : [])
}

/// Gives a target swift-syntax, by whichever route is in use.
@MainActor
func usingSyntax(_ target: Target) -> Target {
    if let folder = toolchainSyntax {
        target.swiftSettings = [.unsafeFlags(searchingFirst(folder)), .define("TOOLCHAIN_SYNTAX")]
        target.linkerSettings = [.unsafeFlags(["-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder])]
    } else {
        let role: String = target.isTest ? "SwiftSyntaxMacroExpansion" : "SwiftCompilerPlugin"
        target.dependencies += ["SwiftSyntaxMacros", role].map { .product(name: $0, package: "swift-syntax") }
    }
    return target
}

/// Optimizing the tests' own code would take longer than all the libraries do. Their models in `TestSupport` and
/// `WorkerSupport` are optimized.
@MainActor
func unoptimizedIfTest(_ target: Target) -> Target {
    guard target.isTest else { return target }
    target.swiftSettings =
        (target.swiftSettings ?? []) + [.unsafeFlags(["-Onone", "-gnone"], .when(configuration: .release))]
    return target
}

/// Apple systems have SwiftData and CloudKit. Linux gets the modules that stand in for them.
func onLinux<Element>(_ elements: [Element]) -> [Element] {
    #if os(Linux)
    elements
    #else
    []
    #endif
}

let everywhere: [Target] = [
    .target(name: "OrderingCore"),
    .target(name: "StoreContract"),
    .target(name: "SyncMerge"),
    usingSyntax(.macro(name: "OrderedRelationshipMacros")),
    .target(
        name: "OrderedRelationship",
        dependencies: ["OrderingCore", "StoreContract", "OrderedRelationshipMacros"] + onLinux(["SwiftData"])),
    .executableTarget(
        name: "Tour", dependencies: ["OrderedRelationship"] + onLinux(["ModelSync", "ModelSyncCouchDB"])),
    .target(name: "PlaylistModels", dependencies: ["OrderedRelationship"], path: "Examples/Playlists/Models"),

    .target(name: "TestSupport", dependencies: ["OrderedRelationship"], path: "Tests/TestSupport"),
    .testTarget(name: "OrderingCoreTests", dependencies: ["OrderingCore"]),
    .testTarget(name: "SyncMergeTests", dependencies: ["SyncMerge", "OrderingCore"]),
    .testTarget(
        name: "OrderedListTests", dependencies: ["TestSupport", "PlaylistModels"], exclude: ["README.md"]),
]

let linuxOnly: [Target] = [
    .systemLibrary(name: "SwiftDataShims", providers: [.apt(["libsqlite3-dev"])]),
    .target(name: "SwiftDataSQLite", dependencies: ["SwiftDataShims", "StoreContract"]),
    .target(name: "RowStore", dependencies: ["SwiftDataSQLite"]),
    usingSyntax(.macro(name: "SwiftDataMacros")),
    .target(
        name: "SwiftData", dependencies: ["SwiftDataShims", "RowStore", "StoreContract", "SwiftDataMacros"]),
    .systemLibrary(name: "SyncDigests", providers: [.apt(["libssl-dev"])]),
    .target(name: "ModelSync", dependencies: ["SwiftData", "RowStore", "SyncDigests", "SyncMerge"]),
    .target(name: "ModelSyncCouchDB", dependencies: ["ModelSync"]),
    .target(name: "ModelSyncTesting", dependencies: ["ModelSync", "OrderingCore", "SyncMerge"]),

    .target(name: "WorkerSupport", dependencies: ["TestSupport"], path: "Tests/WorkerSupport"),
    .executableTarget(
        name: "StoreWorker", dependencies: ["WorkerSupport", "ModelSyncCouchDB"], path: "Tests/StoreWorker"),
    // It compiles the macros' sources itself, through symbolic links. If a test target depended on a macro,
    // SwiftPM would build every library twice: for the host and for the destination.
    usingSyntax(
        .testTarget(
            name: "MacroTests",
            exclude: ["OrderedRelationshipMacros", "SwiftDataMacros"].flatMap {
                ["\($0)/Plugin.swift", "\($0)/Plugin+Main.swift"]
            })),
    .testTarget(name: "SwiftDataTests", dependencies: ["WorkerSupport", "StoreWorker"]),
    .testTarget(name: "FormatTests", dependencies: ["TestSupport", "ModelSync"], exclude: ["Fixtures"]),
    .testTarget(
        name: "ModelSyncTests",
        dependencies: ["WorkerSupport", "StoreWorker", "ModelSyncTesting", "ModelSyncCouchDB", "SyncDigests"]),
]

let libraries: [String] =
    ["OrderedRelationship", "OrderingCore"]
    + onLinux(["SwiftData", "ModelSync", "ModelSyncCouchDB", "ModelSyncTesting"])

let package = Package(
    name: "OrderedRelationship",
    platforms: [.iOS(.v17), .macOS(.v14), .tvOS(.v17), .watchOS(.v10), .visionOS(.v1)],
    products: libraries.map { .library(name: $0, targets: [$0]) },
    dependencies: toolchainSyntax != nil
        ? [] : [.package(url: "https://github.com/swiftlang/swift-syntax", "600.0.0"..<"605.0.0")],
    targets: (everywhere + onLinux(linuxOnly)).map(unoptimizedIfTest),
    swiftLanguageModes: [.v6]
)
