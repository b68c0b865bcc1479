name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Isolating sockets needs a newer kernel than these runners have.
          - os: ubuntu-latest
            args: -skip '^TestRoot|^TestToolsWithSocketsIsolated' work
          - os: macos-latest
            args: -skip '^TestRoot' work
          # Windows refuses every run, so only these packages have work to do there.
          - os: windows-latest
            args: ./core ./darwin ./windowsstub
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # A run that is started by hand gives the random and load tests their full count.
      CONTAIN_TEST_FULL: ${{ github.event_name == 'workflow_dispatch' && '1' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache-dependency-path: "**/*.sum"
      - if: runner.os == 'Linux'
        run: |
          .ci/apt acl attr fish openssh-server rsync tmux zsh
          # Ubuntu otherwise refuses the mounts that the namespace tests need.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: go vet work
      - run: go test -timeout 20m ${{ matrix.args }}
      # Runners are ordinary users, and in CI a proof that needs root fails rather than skips.
      - if: runner.os != 'Windows'
        run: go test -timeout 20m -exec 'sudo --preserve-env=CI,CONTAIN_TEST_FULL' -run '^TestRoot' work
