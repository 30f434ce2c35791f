#!/bin/sh
# Builds the bundled compiler and runtime from the checkout that it runs in.
# Usage: nightly-build.sh BUILD_DIR PREFIX JOBS SUITE_DIR
set -eu
build_dir=$1 prefix=$2 jobs=$3 suite_dir=$4

if [ -z "${CXX:-}" ] && command -v clang++-22 >/dev/null; then
  export CXX=clang++-22 CC="${CC:-clang-22}"
fi
# The last argument finds the libdevice that scripts/setup installs where there is no CUDA toolkit.
cmake --preset release -B "$build_dir" --log-level=WARNING --no-warn-unused-cli \
  -DIRFARM_BUILD_TESTS=OFF -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
  -DCUDAToolkit_ROOT="$suite_dir/../build/cuda-packages/nvidia/cu13"

set -- irfarm-compile irfarm-run irfarm-opt
cmake --build "$build_dir" --parallel "$jobs" --target "$@"
mkdir -p "$prefix/bin"
for tool; do
  cp "$build_dir/bin/$tool" "$prefix/bin/"
done
