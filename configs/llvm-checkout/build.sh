#!/bin/sh
# Builds opt, llc, clang and mlir-opt from the llvm-project checkout that it runs in.
# Usage: build.sh BUILD_DIR PREFIX JOBS
set -eu
build_dir=$1 prefix=$2 jobs=$3

# Each name is both a target and an install component.
set -- opt llc clang clang-resource-headers mlir-opt

# Nothing here may differ between commits, or each would rebuild what did not change. So the prefix
# is given when installing, and the commit's hash is kept out of the version string.
cmake -S llvm -B "$build_dir" -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release \
  -DLLVM_ENABLE_PROJECTS="clang;mlir" \
  -DLLVM_TARGETS_TO_BUILD=host \
  -DLLVM_ENABLE_ASSERTIONS=OFF \
  -DLLVM_APPEND_VC_REV=OFF \
  -DLLVM_INCLUDE_TESTS=OFF \
  -DLLVM_INCLUDE_EXAMPLES=OFF \
  -DLLVM_INCLUDE_BENCHMARKS=OFF \
  -DLLVM_PARALLEL_LINK_JOBS=2

cmake --build "$build_dir" --parallel "$jobs" --target "$@"
for component; do
  cmake --install "$build_dir" --prefix "$prefix" --component "$component"
done
