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

  # .ci/windows runs most of these tests under Wine. This job runs them on real Windows, with Visual C++.
  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --no-self-update --profile minimal
      - name: Test the runtime crate
        run: cargo test --package il2cpp-delegates --lib --test conformance --test stress --test stress_of_awaiting
      - name: Test the host, the calling conventions and the examples
        run: cargo test --package il2cpp-delegates-host --package il2cpp-delegates-conventions --package examples
      - name: Test the generator and the command line
        run: |
          cargo test --package il2cpp-delegates-build --test windows --test files --test diagnostics --test output
          cargo test --package il2cpp-delegates-cli --test declarations --test new --test qmod
      - name: Make a starter mod from PowerShell, and test it
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          cargo install --locked --debug --path cli
          cd $env:RUNNER_TEMP
          il2cpp-delegates new demo --source $env:GITHUB_WORKSPACE
          cd demo
          cargo test
