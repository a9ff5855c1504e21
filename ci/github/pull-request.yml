# Checks each pull request against its base, on one runner and without a history. Copy this file to
# .github/workflows/, and its scripts to ci/github/. irgate's docs/guides/fleet.md explains it.
name: Pull request

on:
  pull_request:

# A later push ends the check of an earlier one, whose comment might otherwise come last.
concurrency:
  group: irgate-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write

env:
  SUITE: suites/models
  BASE: cpu # Such as iree:bin=base/build/tools
  HEAD: cpu # Such as iree:bin=build/tools
  # Where irgate's source is: a git URL, or . in irgate's own repository.
  IRGATE_SOURCE: .

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: ci/github/install "$IRGATE_SOURCE"
      # Build the compiler here twice, as it is and at github.event.pull_request.base.sha, and name
      # the two builds in HEAD and BASE.
      - run: ci/github/check "$SUITE" --base "$BASE" --head "$HEAD"
        env:
          IRGATE_FETCH_TOKEN: ${{ secrets.IRGATE_FETCH_TOKEN }}
      - run: ci/github/comment "$PULL_REQUEST" verdict/summary.md
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verdict-${{ github.run_attempt }}
          path: verdict/
