name: Apple checklist result
description: What happened when you followed docs/apple-checklist.md. A partial result helps too.
title: "Apple checklist: "
body:
  - type: input
    id: commit
    attributes:
      label: Commit
      description: The output of `git rev-parse --short HEAD`.
    validations:
      required: true
  - type: textarea
    id: systems
    attributes:
      label: Systems
      description: The versions of macOS and Xcode, and each device's model and system version.
    validations:
      required: true
  - type: dropdown
    id: mac
    attributes:
      label: On the Mac
      options:
        - Not run
        - All tests pass, in debug and release
        - Tests fail or trap in release only
        - Tests fail or trap in debug
        - It does not build
    validations:
      required: true
  - type: checkboxes
    id: steps
    attributes:
      label: Steps that gave the expected result
      options:
        - label: D1, the first sync
        - label: D2, an open list follows the other device
        - label: D3, undoing a saved removal
        - label: D4, drags of different rows
        - label: D5, a drag beside an edit
        - label: D6, additions on both devices
        - label: D10, a cycle in an outline
        - label: F1, the tests on iOS 17
        - label: F2, an indexed list
        - label: F3, the fields in CloudKit
  - type: dropdown
    id: cascade
    attributes:
      label: D7, a move against its list's deletion
      options:
        - Not run
        - d is in Playlist 4
        - d is gone
        - The devices differ, or something else
  - type: dropdown
    id: deletion
    attributes:
      label: D8, an edit against a deletion
      options:
        - Not run
        - e is gone
        - e is back
        - The devices differ, or something else
  - type: dropdown
    id: merge
    attributes:
      label: D9, a rename against a drag
      options:
        - Not run
        - It is above v, and named w
        - It is above v, and named x
        - It is below v, and named w
        - The devices differ, or something else
  - type: dropdown
    id: imported
    attributes:
      label: F4, an addition against its list's deletion
      options:
        - Not run
        - The record of n is still there
        - The record of n is gone
        - Something else
  - type: textarea
    id: differences
    attributes:
      label: What differed
      description: For each step that failed or could not be followed, give its number and what you saw.
  - type: textarea
    id: output
    attributes:
      label: Errors and failed tests
      description: Leave out account names, team identifiers and container names.
      render: text
