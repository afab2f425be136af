// swift-tools-version: 6.2

import PackageDescription

let package = Package(
    name: "Benchmarks",
    dependencies: [.package(name: "OrderedRelationship", path: "..")],
    targets: [
        .executableTarget(
            name: "Benchmarks",
            dependencies: ["OrderedRelationship", "ModelSync", "ModelSyncCouchDB"].map {
                .product(name: $0, package: "OrderedRelationship")
            })
    ]
)
