# Installs what a part lacks. Parts run side by side, so each installer waits its turn.
# shellcheck shell=bash

arm=aarch64-unknown-linux-gnu
wasm=wasm32-unknown-unknown
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drystone
mkdir -p "$cache"

# need PROGRAM PACKAGE...: installs Debian's packages, unless the program is there.
need() {
    command -v "$1" >/dev/null && return
    local as_root
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    flock "$cache/apt.lock" $as_root sh -c \
        'apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@" >/dev/null' apt "${@:2}"
}

# Where rustup cannot add the targets, conda-forge has them for the oldest Rust that is supported.
need_targets() {
    flock "$cache/rust.lock" timeout 120 rustup target add $arm $wasm 2>/dev/null && return
    local toolchain=$cache/rust-1.94
    (
        flock 9
        [ -d "$toolchain/lib/rustlib/$wasm" ] ||
            micromamba create -q -y -p "$toolchain" -c conda-forge rust=1.94 rust-std-$arm=1.94 rust-std-$wasm=1.94
    ) 9>"$cache/rust.lock"
    export PATH="$toolchain/bin:$PATH"
}
