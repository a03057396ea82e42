#!/bin/sh
# Installs the test runners that tests/real/test_runner*.py drive, and a real MCP server, under PREFIX/runners.
# Node, Go and Rust are linked from this machine. The tests of one that is absent are skipped.
set -eu

PACKAGES="jest@30.5.2 vitest@3.2.4 vite@6.3.5 pnpm@10.34.11 yarn@1.22.22"
PACKAGES="$PACKAGES @modelcontextprotocol/server-filesystem@2026.8.31"

mkdir -p "${1:?usage: install-runners.sh PREFIX}/runners"
cd "$1/runners"
rm -rf bin
mkdir bin

link() {
    if [ -x "$1" ]; then ln -s "$1" bin/; fi
}

if command -v npm >/dev/null; then
    if [ "$(cat installed 2>/dev/null)" != "$PACKAGES" ]; then
        echo '{"private": true}' >package.json
        # shellcheck disable=SC2086
        npm install --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error $PACKAGES
        echo "$PACKAGES" >installed
    fi
    for program in node npm npx; do link "$(command -v $program)"; done
    for program in pnpm yarn; do link "$PWD/node_modules/.bin/$program"; done
fi

if command -v go >/dev/null; then
    link "$(go env GOROOT)/bin/go"
fi

# The programs on PATH may be rustup's proxies, which need the real home folder.
if command -v rustc >/dev/null; then
    for program in cargo rustc rustdoc; do link "$(rustc --print sysroot)/bin/$program"; done
fi
