# shellcheck shell=bash
# Every step sources this file. It changes to the repository's root, and defines functions that
# install tools.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/il2cpp-delegates
# The oldest Rust that we support. The cross builds use it too.
oldest_rust=1.93.1

# alone COMMAND...: runs an installer while no other step runs one.
alone() {
    mkdir -p "$cache"
    { flock 9 && "$@"; } 9>"$cache/lock"
}

# need COMMAND_OR_FILE PACKAGE...: installs the Debian packages if the command or file is missing.
need() {
    alone install_debian "$@"
}

install_debian() {
    if [[ $1 == /* && -e $1 ]] || command -v "$1" >/dev/null; then
        return
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "${@:2}" >/dev/null
}

# use_conda NAME PACKAGE...: puts conda-forge packages first on PATH, installing them once.
use_conda() {
    alone install_conda "$cache/$1" "${@:2}"
    PATH=$cache/$1/bin:$PATH
}

install_conda() {
    if [[ ! -e $1/.complete ]]; then
        rm -rf "$1"
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
        touch "$1/.complete"
    fi
}

# Switches to the oldest supported Rust, with the standard library of each platform that the steps
# build for. The toolchain comes from rustup, or from conda-forge if rustup cannot install it.
use_oldest_rust() {
    local triples=(aarch64-linux-android aarch64-unknown-linux-gnu x86_64-pc-windows-msvc)
    export CARGO_TARGET_DIR=target/cross
    if [[ ! -e $cache/rust-$oldest_rust/.complete ]]; then
        if alone rustup toolchain install "$oldest_rust" --no-self-update --profile minimal \
            --component clippy,rust-src "${triples[@]/#/--target=}" --target=x86_64-pc-windows-gnu; then
            export RUSTUP_TOOLCHAIN=$oldest_rust
            return
        fi
        echo "rustup cannot install Rust $oldest_rust; taking it from conda-forge" >&2
    fi
    local packages=(rust rust-src "${triples[@]/#/rust-std-}")
    use_conda "rust-$oldest_rust" "${packages[@]/%/=$oldest_rust}"
}
