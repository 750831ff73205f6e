#!/bin/sh
# Numba reads a cache only from a folder that it can write to, and the image may be mounted read-only.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /opt/kernels/. "$NUMBA_CACHE_DIR"
exec tellstream "$@"
