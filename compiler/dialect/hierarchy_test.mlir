// RUN: irfarm-opt %s --check-input | irfarm-opt | FileCheck %s
// RUN: irfarm-opt %s --mlir-print-op-generic | irfarm-opt --canonicalize --cse | FileCheck %s

!pair = !irf.struct<a: i32, b: tuple<f32, i32>>

// CHECK: irf.module private @Leaf
// CHECK-SAME: {irf.sym = #irf.sym<[@whole, @a field 1 nested, @b1 field 4 private]>}
// CHECK-SAME: -> (i32 {irf.sym = #irf.sym<@out>})
irf.module private @Leaf(
    %p: !pair {irf.sym = #irf.sym<[@b1 field 4 private, @whole public, @a field 1 nested]>})
    -> (i32 {irf.sym = #irf.sym<[@out field 0 public]>}) {
  // CHECK-NEXT: irf.wire sym @"needs \22quotes\22" %arg0
  %w = irf.wire sym @"needs \"quotes\"" %p : !pair
  // CHECK-NEXT: irf.wire sym [@b field 2] %arg0
  %v = irf.wire sym [@b field 2] %p : !pair
  // CHECK-NEXT: irf.probe @Leaf::@b1 : i32
  %b = irf.probe @Leaf::@b1 : i32
  irf.output %b : i32
}

irf.module private @Monitor(%x: i32) {
  irf.output
}

// CHECK: irf.module @main
irf.module @main(%p: !pair, %i: index) -> i32 {
  // CHECK-NEXT: irf.instance sym @leaf @Leaf(%arg0)
  %r = irf.instance sym @leaf @Leaf(%p) : (!pair) -> i32
  // CHECK-NEXT: irf.instance select %arg1 [@Leaf, @Leaf](%arg0)
  %s = irf.instance select %i [@Leaf, @Leaf](%p) : (!pair) -> i32
  // CHECK-NEXT: irf.instance sym @monitor bound @Monitor(%0) : (i32) -> ()
  irf.instance sym @monitor bound @Monitor(%r) : (i32) -> ()
  // CHECK-NEXT: irf.verbatim "inside" [@Leaf::@a]
  irf.verbatim "inside" [@Leaf::@a]
  irf.output %s : i32
}

// CHECK: irf.path @p [@main::@leaf, @Leaf::@"needs \22quotes\22"]
irf.path @p [@main::@leaf, @Leaf::@"needs \"quotes\""]
// CHECK-NEXT: irf.path @q as "p" [@main::@leaf, @Leaf]
irf.path @q as "p" [@main::@leaf, @Leaf]
// CHECK-NEXT: irf.bind @main::@monitor
irf.bind @main::@monitor
// CHECK-NEXT: irf.verbatim "outside" [@main, @Leaf::@out]
irf.verbatim "outside" [@main, @Leaf::@out]
