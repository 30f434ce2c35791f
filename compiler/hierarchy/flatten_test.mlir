// RUN: irfarm-opt %s --split-input-file --deabstract --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func private @Leaf
// CHECK-SAME: no_inline
// CHECK-NEXT: irf.watch "each", %arg0
// CHECK-NEXT: return %arg0
irf.module private @Leaf(%x: tensor<4xi32> {irf.sym = #irf.sym<@in>}) -> tensor<4xi32>
    attributes {no_inline} {
  irf.output %x : tensor<4xi32>
}
// CHECK-LABEL: func.func @calls
// CHECK-NEXT: %[[A:.*]] = call @Leaf(%arg0)
// CHECK-NEXT: %[[B:.*]] = call @Leaf(%[[A]])
// CHECK-NEXT: return %[[B]]
// CHECK-NOT: irf.
irf.module @calls(%x: tensor<4xi32>) -> tensor<4xi32> {
  %a = irf.instance sym @a @Leaf(%x) : (tensor<4xi32>) -> tensor<4xi32>
  %b = irf.instance @Leaf(%a) : (tensor<4xi32>) -> tensor<4xi32>
  irf.verbatim "gone" [@calls::@a]
  irf.output %b : tensor<4xi32>
}
irf.path @each [@Leaf::@in]

// -----

// A dead block may use a value in its own definition.
// CHECK-LABEL: func.func @dead
// CHECK-NEXT: return
irf.module private @Same(%x: i32) -> i32 {
  %w = irf.wire sym @w %x : i32
  irf.output %x : i32
}
irf.module @dead() {
  irf.output
^dead:
  %w = irf.wire sym @w %w : i32
  %r = irf.instance sym @i @Same(%r) : (i32) -> i32
  irf.output
}
irf.path @p [@dead::@i, @Same::@w]

// -----

irf.module @address() {
  %s = irf.slot : !irf.slot<i32>
  %w = irf.wire sym @w %s : !irf.slot<i32>
  irf.output
}
// expected-error @below {{path "p" ends at a value of type '!irf.slot<i32>', and only scalars}}
irf.path @p [@address::@w]
