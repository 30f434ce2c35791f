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

// The slot that is declared first has the deeper root, and a store outside that root is hidden.
// CHECK-LABEL: func @roots_out_of_order
// CHECK-NEXT:    %[[R:.*]]:2 = scf.if %arg0
// CHECK-NEXT:      %[[INNER:.*]] = scf.if %arg1
// CHECK-NEXT:        scf.yield %arg3
// CHECK-NEXT:      else
// CHECK-NEXT:        scf.yield %arg2
// CHECK:           scf.yield %[[INNER]], %arg3
// CHECK-NEXT:    else
// CHECK-NEXT:      scf.yield %arg3, %arg2
// CHECK:         return %[[R]]#0, %[[R]]#1
func.func @roots_out_of_order(%c: i1, %d: i1, %x: i32, %y: i32) -> (i32, i32) {
  %deep = irf.slot : !s
  %shallow = irf.slot : !s
  irf.store %x, %shallow : !s
  %first = scf.if %c -> i32 {
    irf.store %y, %shallow : !s
    irf.store %x, %deep : !s
    scf.if %d {
      irf.store %y, %deep : !s
    }
    %inner = irf.load %deep : !s
    scf.yield %inner : i32
  } else {
    irf.store %y, %deep : !s
    scf.yield %y : i32
  }
  %second = irf.load %shallow : !s
  return %first, %second : i32, i32
}

// CHECK-LABEL: func @writes_back
// CHECK:         return %arg1, %arg1, %arg1
func.func @writes_back(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %same = irf.slot : !s
  %restored = irf.slot : !s
  %restoredLater = irf.slot : !s
  irf.store %x, %same : !s
  irf.store %x, %restored : !s
  irf.store %x, %restoredLater : !s
  %a = irf.load %same : !s
  %b = irf.load %restored : !s
  irf.store %y, %restored : !s
  irf.store %b, %restored : !s
  %saved = irf.load %restoredLater : !s
  scf.if %c {
    irf.store %a, %same : !s
    irf.store %y, %restoredLater : !s
  }
  irf.store %saved, %restoredLater : !s
  %0 = irf.load %same : !s
  %1 = irf.load %restored : !s
  %2 = irf.load %restoredLater : !s
  return %0, %1, %2 : i32, i32, i32
}

// A restoring store below the root must stay, whether or not its load is in the same block.
// CHECK-LABEL: func @restores_in_an_arm
// CHECK:         return %arg1, %arg1
func.func @restores_in_an_arm(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %near = irf.slot : !s
  %far = irf.slot : !s
  irf.store %x, %near : !s
  irf.store %x, %far : !s
  %early = irf.load %far : !s
  scf.if %c {
    %late = irf.load %near : !s
    irf.store %y, %near : !s
    irf.store %late, %near : !s
    irf.store %y, %far : !s
    irf.store %early, %far : !s
  }
  %0 = irf.load %near : !s
  %1 = irf.load %far : !s
  return %0, %1 : i32, i32
}
