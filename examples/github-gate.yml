# Fails a pull request that makes a kernel slower or wrong. Copy it to .github/workflows/.
name: benchmark gate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
      - uses: actions/checkout@v4
        with:
          path: new
      - name: Build both
        run: |
          sudo apt-get update
          sudo apt-get install -y meson pkg-config libcsv-dev libjansson-dev libicu-dev
          for side in old new; do
            meson setup "$side/build" "$side" -Dtests=disabled
            ninja -C "$side/build"
          done
      # Hosted runners differ from run to run, so both programs take turns on this one.
      - name: Compare them
        shell: bash
        run: |
          old/build/gpubench ab old/build/gpubench new/build/gpubench --format=markdown \
            -- reduction sort --backend=cpu --variant=tuned --size=2^20 | tee -a "$GITHUB_STEP_SUMMARY"
