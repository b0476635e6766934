#!/bin/sh
# Builds the playground, a static site, into the folder given. It needs Rust, and Node.js 20.11 or later.
set -eu

if [ $# != 1 ] || [ -z "$1" ] || [ "${1#-}" != "$1" ]; then
    echo "usage: sh scripts/playground.sh DIR" >&2
    exit 2
fi
if ! command -v npm >/dev/null; then
    echo "The playground is bundled by Node.js 20.11 or later, with npm. Install them, and try again." >&2
    exit 1
fi
if [ -e "$1/index.html" ] && ! grep -q '<title>fragmath playground</title>' "$1/index.html"; then
    echo "$1/index.html is not the playground's, so it is left alone. Choose another folder." >&2
    exit 1
fi
mkdir -p "$1"
site=$(CDPATH='' cd "$1" && pwd)
CDPATH='' cd "$(dirname "$0")/.."

# shellcheck source=scripts/rust-targets.sh
. scripts/rust-targets.sh
add_rust_targets wasm32-unknown-unknown
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-target}/web"
cargo build --locked --profile web --target wasm32-unknown-unknown -p fragmath-web
CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo run --locked -p fragmath-bindgen -- \
    "$CARGO_TARGET_DIR/wasm32-unknown-unknown/web/fragmath_web.wasm" bindings/web/generated

cd bindings/web
npm ci --ignore-scripts --no-audit --no-fund --loglevel error
node build/index.js "$site"
echo "The playground is in $site. To try it: python3 -m http.server --bind 127.0.0.1 -d '$site'" >&2
