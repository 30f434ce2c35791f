// RUN: not irfarm-compile %s -o %t 2>&1 | FileCheck %s

func.func @sparse() -> tensor<4xi32> {
  // CHECK: errors_test.mlir:[[@LINE+1]]:8: error: cannot compile 'arith.constant': its elements are
  %c = arith.constant sparse<[[1]], [5]> : tensor<4xi32>
  return %c : tensor<4xi32>
}
