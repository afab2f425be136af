# Shared by the checks, which run after `swift build`.
set -euo pipefail
cd "$(dirname "$0")/../.."
bin=$PWD/.build/debug
# The toolchain's swift-syntax and its own macros.
host=$(dirname "$(realpath "$(command -v swiftc)")")/../lib/swift/host
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

list_plugin=(-load-plugin-executable "$bin/OrderedRelationshipMacros-tool#OrderedRelationshipMacros")
plugins=(-load-plugin-executable "$bin/SwiftDataMacros-tool#SwiftDataMacros" "${list_plugin[@]}")
built=(-I "$bin/Modules" -I Sources/SwiftDataShims -I Sources/SyncDigests "${plugins[@]}")

# Fails unless a command fails with some text in its output.
expect_error() {
  local text=$1
  shift
  if "$@" >"$work/errors" 2>&1 || ! grep -qF -- "$text" "$work/errors"; then
    cat "$work/errors" >&2
    echo "Expected an error that says: $text" >&2
    exit 1
  fi
}

# Runs a compile command in each language mode. A new Xcode project isolates its code to the main actor by default.
in_each_mode() {
  local version isolation
  for version in 5 6; do
    for isolation in nonisolated MainActor; do
      "$@" -swift-version "$version" -default-isolation "$isolation"
      echo "Swift $version, $isolation by default: compiles."
    done
  done
}
