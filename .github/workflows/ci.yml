name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --no-self-update --profile minimal --component clippy,rustfmt
      # .ci/lint installs actionlint with micromamba.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        shell: bash -el {0}
      - name: Show the size report
        if: ${{ !cancelled() && hashFiles('target/sizes/reports/summary.md') != '' }}
        run: cat target/sizes/reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: size-reports
          path: target/sizes/reports
