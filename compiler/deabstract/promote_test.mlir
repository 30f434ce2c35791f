// RUN: irfarm-opt %s --deabstract | FileCheck %s --implicit-check-not=irf. --implicit-check-not=memref.

#same = affine_map<(i) -> (i)>
!s = !irf.slot<i32>
!pair = !irf.struct<a: i32, b: i32>

// CHECK-LABEL: func @if_gains_an_else
// CHECK-NEXT:    %[[R:.*]] = scf.if %arg0 -> (i32)
// CHECK-NEXT:      scf.yield %arg2
// CHECK-NEXT:    else
// CHECK-NEXT:      scf.yield %arg1
// CHECK:         return %[[R]]
func.func @if_gains_an_else(%c: i1, %x: i32, %y: i32) -> i32 {
  %s = irf.slot : !s
  irf.store %x, %s : !s
  scf.if %c {
    irf.store %y, %s : !s
  }
  %r = irf.load %s : !s
  return %r : i32
}

// A field that is only written back is not carried, and neither is one that is never read.
// CHECK-LABEL: func @carries_what_changes
// CHECK-NEXT:    %[[R:.*]] = scf.for {{.*}} iter_args(%[[OUTER:[^ ]*]] = %arg1) -> (i32)
// CHECK-NEXT:      scf.for {{.*}} iter_args(%[[A:[^ ]*]] = %[[OUTER]]) -> (i32)
// CHECK-NEXT:        arith.addi %[[A]], %arg2
// CHECK:         return %[[R]], %arg2
func.func @carries_what_changes(%n: index, %first: !pair, %t: tensor<4xf32>) -> !pair {
  %s = irf.slot : !irf.slot<!pair>
  %unread = irf.slot : !irf.slot<tensor<4xf32>>
  irf.store %first, %s : !irf.slot<!pair>
  scf.for %i = %n to %n step %n {
    scf.for %j = %i to %n step %n {
      %old = irf.load %s : !irf.slot<!pair>
      %a = irf.extract %old[0] : !pair -> i32
      %b = irf.extract %old[1] : !pair -> i32
      %sum = arith.addi %a, %b : i32
      %new = irf.pack (%sum, %b) : !pair
      irf.store %new, %s : !irf.slot<!pair>
      irf.store %t, %unread : !irf.slot<tensor<4xf32>>
    }
  }
  %r = irf.load %s : !irf.slot<!pair>
  return %r : !pair
}

// The test always runs, so it may be what initialises the slot.
// CHECK-LABEL: func @while_test_initialises
// CHECK-NEXT:    %[[R:.*]] = scf.while : () -> i32
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.muli
// CHECK-NEXT:      scf.condition(%arg0) %[[SQUARE]]
// CHECK:         return %[[R]]
func.func @while_test_initialises(%c: i1, %x: i32) -> i32 {
  %s = irf.slot : !s
  scf.while : () -> () {
    %square = arith.muli %x, %x : i32
    irf.store %square, %s : !s
    scf.condition(%c)
  } do {
    scf.yield
  }
  %r = irf.load %s : !s
  return %r : i32
}

// CHECK-LABEL: func @irreducible
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2(%arg1 : i32)
// CHECK-NEXT:  ^bb1(%[[L:.*]]: i32)
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.muli %[[L]], %[[L]]
// CHECK-NEXT:    cf.br ^bb2(%[[SQUARE]] : i32)
// CHECK-NEXT:  ^bb2(%[[R:.*]]: i32)
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1(%[[R]] : i32), ^bb3
// CHECK-NEXT:  ^bb3
// CHECK-NEXT:    return %[[R]]
// CHECK-NEXT:  }
func.func @irreducible(%c: i1, %x: i32) -> i32 {
  %s = memref.alloca() : memref<i32>
  memref.store %x, %s[] : memref<i32>
  cf.cond_br %c, ^left, ^right
^left:
  %old = memref.load %s[] : memref<i32>
  %new = arith.muli %old, %old : i32
  memref.store %new, %s[] : memref<i32>
  cf.br ^right
^right:
  cf.cond_br %c, ^left, ^exit
^exit:
  %r = memref.load %s[] : memref<i32>
  return %r : i32
^unreachable:
  %cycle = arith.addi %cycle, %x : i32
  memref.store %cycle, %s[] : memref<i32>
  cf.br ^right
}

// CHECK-LABEL: func @memref_defaults_to_zero
// CHECK:         %[[ZERO:.*]] = arith.constant 0.0{{.*}} : bf16
// CHECK:         else
// CHECK-NEXT:      scf.yield %[[ZERO]]
func.func @memref_defaults_to_zero(%c: i1, %x: bf16) -> bf16 {
  %c0 = arith.constant 0 : index
  %s = memref.alloca() : memref<1xbf16>
  scf.if %c {
    memref.store %x, %s[%c0] : memref<1xbf16>
  }
  %r = memref.load %s[%c0] : memref<1xbf16>
  return %r : bf16
}

// CHECK-LABEL: func @payload
// CHECK:         ^bb0(%[[IN:.*]]: i32, %{{.*}}: i32)
// CHECK-NEXT:      %[[SUM:.*]] = arith.addi %[[IN]], %arg1
// CHECK-NEXT:      linalg.yield %[[SUM]]
func.func @payload(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %outer = irf.slot : !s
  irf.store %x, %outer : !s
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%t : tensor<4xi32>) outs(%t : tensor<4xi32>) {
  ^bb0(%in: i32, %out: i32):
    %inner = irf.slot : !s
    irf.copy %outer to %inner : !s
    %bias = irf.load %inner : !s
    %sum = arith.addi %in, %bias : i32
    linalg.yield %sum : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: func @reads_only_what_it_extracts
// CHECK-NEXT:    return %arg0
func.func @reads_only_what_it_extracts(%x: i32) -> i32 {
  %s = irf.slot : !irf.slot<!pair>
  %b = irf.field %s[1] : !irf.slot<!pair> -> !s
  irf.store %x, %b : !s
  %whole = irf.load %s : !irf.slot<!pair>
  %r = irf.extract %whole[1] : !pair -> i32
  return %r : i32
}
