# Fails a pull request that makes your kernel slower or wrong. Copy it to .github/workflows/ in your own repository, and
# change the values under `env`.
name: benchmark gate
on: pull_request
permissions:
  contents: read

env:
  GPUBENCH_REPOSITORY: OWNER/gpubench # where you keep gpubench's source
  KERNEL: kernels/matmul.c # your file; a .cu file needs a runner with a GPU and nvcc
  RUN_ARGUMENTS: matmul --backend=cpu --size=128,512 # for a workload in a file, leave out the first word

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        shell: bash # which also makes a pipe fail if its first command does
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.GPUBENCH_REPOSITORY }}
          path: gpubench
      - name: Build gpubench
        run: |
          sudo apt-get update
          sudo apt-get install -y meson pkg-config libcsv-dev libjansson-dev libicu-dev
          meson setup gpubench/build gpubench -Dtests=disabled
          ninja -C gpubench/build gpubench
      - name: Check the answers
        run: |
          read -r workload _ <<<"$RUN_ARGUMENTS"
          if [[ $workload == [a-z]* ]]; then
            gpubench/build/gpubench verify "$workload" --source="new/$KERNEL" --name=new --variant=new
          else
            gpubench/build/gpubench verify "new/$KERNEL"
          fi
      # Hosted runners differ from run to run, so both versions take turns on this one.
      - name: Compare the speeds
        run: |
          if [[ ! -e old/$KERNEL ]]; then
            echo "$KERNEL is new, so there is nothing to compare it with." | tee -a "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          read -ra arguments <<<"$RUN_ARGUMENTS"
          gpubench/build/gpubench ab "old/$KERNEL" "new/$KERNEL" --format=markdown -- "${arguments[@]}" |
            tee -a "$GITHUB_STEP_SUMMARY"
