name: CI

on: [push, pull_request]

permissions:
  contents: read

env:
  LIBRARY: target/aarch64-linux-android/release/lib{{library}}.so

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Test on the desktop
        run: cargo test

      - name: Build for the Quest
        run: |
          PATH="$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin:$PATH"
          rustup target add aarch64-linux-android
          cargo build --release --target aarch64-linux-android
          llvm-strip -o target/lib{{library}}.so "$LIBRARY"

      - name: Install il2cpp-delegates
        run: |
          cargo install --locked {{cli}}

      - name: Report the size
        run: il2cpp-delegates size "$LIBRARY" --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Pack the mod
        run: il2cpp-delegates qmod target/lib{{library}}.so --output target/{{name}}.qmod

      - uses: actions/upload-artifact@v4
        with:
          name: {{name}}-qmod
          path: target/{{name}}.qmod
          if-no-files-found: error
