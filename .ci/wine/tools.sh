# shellcheck shell=bash
# Sets Cargo up to build for both Windows targets, and to run the results under Wine. Source this
# file after common.sh.
#
# Visual Studio cannot be installed from a registry. For the MSVC target, Clang and LLD replace its
# compiler and linker, and Wine's headers and import libraries replace the Windows SDK.

need /usr/lib/wine/wine64 wine64 wine
need /usr/include/wine/wine/windows/windows.h libwine-dev
need x86_64-w64-mingw32-g++ g++-mingw-w64-x86-64-win32
need clang clang
need lld-link lld
need llvm-lib llvm
llvm=$(clang -dumpversion | cut -d. -f1)

# shellcheck disable=SC2154 # common.sh sets `cache`.
sdk=$cache/windows-sdk
export INCLUDE="$sdk/usr/lib/llvm-$llvm/include/c++/v1;/usr/include/wine/wine/msvcrt;/usr/include/wine/wine/windows"
export LIB=$sdk/lib
export CC_x86_64_pc_windows_msvc=$sdk/clang-cl CXX_x86_64_pc_windows_msvc=$sdk/clang-cl
export AR_x86_64_pc_windows_msvc=llvm-lib
# There is no library to check the stack's canaries. Of libc++ only a few headers are needed, and its
# <compare> is kept out, because that needs more of <math.h> than Wine has.
export CFLAGS_x86_64_pc_windows_msvc='-GS- -DUSE_COMPILER_EXCEPTIONS -fuse-ld=lld'
export CXXFLAGS_x86_64_pc_windows_msvc='-GS- -D_LIBCPP_NO_VCRUNTIME -D_LIBCPP_NO_AUTO_LINK -D_LIBCPP_COMPARE'
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=lld-link
export CARGO_TARGET_X86_64_PC_WINDOWS_{MSVC,GNU}_RUNNER=wine

export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='winedbg.exe=d;mscoree=d;mshtml=d'
# MinGW's C++ library is a DLL.
WINEPATH="$sdk;$(dirname "$(x86_64-w64-mingw32-g++ -print-libgcc-file-name)")"
export WINEPATH
PATH=$sdk/bin:$PATH

make_sdk() {
    local name wine_libraries=/usr/lib/x86_64-linux-gnu/wine/x86_64-windows
    mkdir -p "$LIB"
    # This package is only unpacked, because it conflicts with the unwinder that another step installs.
    if [[ ! -e $sdk/usr/lib/llvm-$llvm ]]; then
        (cd "$sdk" && alone apt-get -qq download "libc++-$llvm-dev" && dpkg --extract "libc++-$llvm-dev"_*.deb .)
    fi
    ln -sf "$(command -v clang)" "$sdk/clang-cl"
    for name in advapi32 dbghelp kernel32 ntdll shell32 user32 userenv ws2_32; do
        ln -sf "$wine_libraries/lib$name.a" "$LIB/$name.lib"
    done
    # Clang and the crate `libc` ask for these, but nothing here needs their contents.
    for name in legacy_stdio_definitions oldnames uuid; do
        echo '!<arch>' >"$LIB/$name.lib"
    done
    "$sdk/clang-cl" -c -O2 -GS- -Zl -W3 -WX -Fo"$sdk/crt.obj" .ci/wine/crt.c
    # Wine's own start-up code has no thread-locals, so ours replaces it.
    cp "$wine_libraries/libucrtbase.a" "$LIB/msvcrt.lib"
    llvm-ar d "$LIB/msvcrt.lib" crt_{,gcc,w,win,wwin}main.o
    llvm-ar r "$LIB/msvcrt.lib" "$sdk/crt.obj"

    # Rust's standard library imports `ProcessPrng`, which Wine 8 has only under an older name.
    lld-link -dll -export:ProcessPrng=advapi32.SystemFunction036 -out:"$sdk/bcryptprimitives.dll" \
        "$sdk/crt.obj" msvcrt.lib
}

start_wine() {
    mkdir -p "$WINEPREFIX" "$sdk/bin"
    # With random addresses, Linux now and then puts a new process's heap on a page that Windows reserves,
    # and the process cannot start. Children inherit this setting.
    printf '%s\n' '#!/bin/sh' 'exec setarch --addr-no-randomize /usr/bin/wine "$@"' >"$sdk/bin/wine"
    chmod +x "$sdk/bin/wine"
    # This fails if a server is running already.
    if wineserver --persistent; then
        trap 'wineserver --kill' EXIT
    fi
    wineserver --wait &>/dev/null &
    server_watch=$!
    # The null driver lets a program have windows where there is no display. Wine's services inherit the
    # files of this first program, and would keep a pipe open.
    wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f </dev/null &>/dev/null
}

# A Wine program exits with 0 when its server dies, so results count only if the first server is still there.
check_wine_survived() {
    if ! kill "$server_watch" 2>/dev/null; then
        echo "Wine's server ended early, so a program that seemed to pass may not have finished." >&2
        return 1
    fi
}
