name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Everything, on Linux
    runs-on: ubuntu-latest
    container: swift:6.3
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y bzip2 curl
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  macos:
    name: The list tests, on Apple's SwiftData
    runs-on: macos-26
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Under `swift test`, SwiftData is reported to trap with "Unable to determine Bundle Name".
      - run: |
          xcodebuild test -scheme OrderedRelationship-Package -destination platform=macOS \
            -skipMacroValidation -parallel-testing-enabled NO
      - run: |
          xcodebuild test -scheme OrderedRelationship-Package -destination platform=macOS \
            -skipMacroValidation -parallel-testing-enabled NO -configuration Release ENABLE_TESTABILITY=YES
      - run: swift run Tour

  ios:
    name: The list tests, in an iOS simulator
    runs-on: macos-26
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: |
          device=$(xcrun simctl list devices available --json |
            jq -r '[.devices[][] | select(.name | startswith("iPhone"))] | last | .udid')
          xcodebuild test -scheme OrderedRelationship-Package -destination "id=$device" \
            -skipMacroValidation -parallel-testing-enabled NO
