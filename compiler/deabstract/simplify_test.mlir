// RUN: irfarm-opt %s --deabstract | FileCheck %s

// An index belongs to the op around it, so these two are not merged.
// CHECK: linalg.index 0
// CHECK: "reduction"
// CHECK: linalg.index 0
#id = affine_map<(i) -> (i)>
#r = affine_map<(i) -> ()>
func.func @main() -> tensor<3xindex> {
  %e = tensor.empty() : tensor<3xindex>
  %v = arith.constant dense<0> : tensor<4xindex>
  %z = arith.constant dense<0> : tensor<index>
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%e : tensor<3xindex>) {
  ^bb0(%o: index):
    %i = linalg.index 0 : index
    %s = linalg.generic {indexing_maps = [#id, #r], iterator_types = ["reduction"]} ins(%v : tensor<4xindex>) outs(%z : tensor<index>) {
    ^bb0(%a: index, %acc: index):
      %j = linalg.index 0 : index
      %n = arith.addi %acc, %j : index
      linalg.yield %n : index
    } -> tensor<index>
    %t = tensor.extract %s[] : tensor<index>
    %u = arith.addi %t, %i : index
    linalg.yield %u : index
  } -> tensor<3xindex>
  return %r : tensor<3xindex>
}
