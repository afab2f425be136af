# The end of apple-api, whose modules it uses: checks the example app and the manual's against a written list of SwiftUI's signatures.

compile -emit-module -module-name SwiftUI -o "$work/SwiftUI.swiftmodule" Tests/Compilation/AppleSwiftUI.swift

# Both checks take extra files.
app=(Examples/Playlists/{Models,App}/*.swift)
check_types() { check "${app[@]}" "$@"; }

# Linux ignores iOS versions, so this puts a custom availability domain in the place of iOS 27.
# The compiler cannot read one back from a module, so here the app is compiled as part of SwiftUI.
check_availability() {
  sed -e 's/available(iOS 27, \*)/available(iOS27)/' -e '/^import SwiftUI$/d' \
    Tests/Compilation/AppleSwiftUI.swift "${app[@]}" "$@" >"$work/merged.swift"
  compile -typecheck -module-name SwiftUI -enable-experimental-feature CustomAvailability \
    -Xfrontend -define-dynamic-availability-domain -Xfrontend iOS27 "$work/merged.swift"
}

in_each_mode check_types
check_availability
echo "The example's views use only the listed signatures, and iOS 27's only behind a check."

# Each Swift block of these pages starts with the name of its file, and replaces any earlier one of that name.
# The files so far must compile whenever a block has the app's entry point.
for page in $(grep -lx 'import SwiftUI' README.md docs/*.md); do
  rm -rf "$work/page" && mkdir "$work/page"
  awk -v folder="$work/page" '
    /^```$/ { file = "" }
    file { print >file }
    starts && sub(/^\/\/ /, "") { file = sprintf("%s/%02d-%s", folder, ++count, $0) }
    { starts = $0 == "```swift" }
  ' "$page"
  rm -rf "$work/app" && mkdir "$work/app"
  for block in "$work"/page/*; do
    cp "$block" "$work/app/${block##*/[0-9][0-9]-}"
    if grep -q '^@main' "$block"; then check -default-isolation MainActor "$work"/app/*.swift; fi
  done
  grep -q '^@main' "$work"/app/*.swift
  echo "The app in $page compiles."
done

# Takes a check, the error to expect, and a modifier that must cause it.
control() {
  cat >"$work/Control.swift" <<SWIFT
import SwiftUI
struct Control: View {
    let playlist: Playlist
    var body: some View { ForEach(playlist.songs) { Text(\$0.title) }$3 }
}
SWIFT
  expect_error "$2" "$1" "$work/Control.swift"
}
control check_types "cannot convert value" '.onMove(perform: playlist.$songs.backfill)'
control check_availability "only available in iOS27" '.reorderable(collectionID: 0)'
echo "The views' controls fail, as they should."
