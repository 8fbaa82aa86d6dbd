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

      - name: Report the size
        run: |
          cargo install --locked {{cli}}
          il2cpp-delegates size "$LIBRARY" --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        with:
          name: lib{{library}}
          path: target/lib{{library}}.so
