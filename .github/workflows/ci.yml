name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # The tests against real services make a network namespace.
      options: --init --privileged --shm-size=1g
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
        with:
          # The upgrade test builds an earlier release.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Run the checks
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results
          path: results/
