# A nightly on throw-away runners. Copy this file to .github/workflows/, and its scripts to
# ci/github/. irgate's docs/guides/fleet.md explains it.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
  # pull-request.yml checks those. To hold them against the history too, add: pull_request

permissions:
  contents: read

env:
  SUITE: suites/models
  BACKEND: cpu
  BASELINE: main # The job "record" names it as well.
  # Where irgate's source is: a git URL, or . in irgate's own repository.
  IRGATE_SOURCE: .

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/github/install "$IRGATE_SOURCE"
      # Build the compiler under test here, and name it in BACKEND. On shared runners, also
      # install a pinned release of it, and give that as --control.
      - run: ci/github/run-shard "$SHARD/$SHARDS" "$SUITE" --backend "$BACKEND"
        env:
          IRGATE_FETCH_TOKEN: ${{ secrets.IRGATE_FETCH_TOKEN }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ github.run_attempt }}-${{ matrix.shard }}
          path: shards/

  # It runs even if a shard did not: a skipped job would count as a success.
  gate:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ci/github/install "$IRGATE_SOURCE"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ github.run_attempt }}-*
          path: shards
          merge-multiple: true
      - run: ci/github/gate
        env:
          IRGATE_NOTIFY_URL: ${{ secrets.IRGATE_NOTIFY_URL }}
      # The gate looks for changes, so a case that has failed from its first run is no news to it.
      - name: Require every result to be expected
        run: test "$SHARDS" = success
        env:
          SHARDS: ${{ needs.shard.result }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verdict-${{ github.run_attempt }}
          path: verdict/

  # The only job that may write. It keeps red nights too: the gate needs them.
  record:
    needs: gate
    if: ${{ !cancelled() && github.event_name != 'pull_request' && github.ref_name == 'main' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      - run: ci/github/install "$IRGATE_SOURCE"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ github.run_attempt }}-*
          path: shards
          merge-multiple: true
      - run: ci/github/record
      - uses: actions/upload-pages-artifact@v3
        with:
          name: pages-${{ github.run_attempt }}
          path: dashboard/
      - uses: actions/deploy-pages@v4
        with:
          artifact_name: pages-${{ github.run_attempt }}
