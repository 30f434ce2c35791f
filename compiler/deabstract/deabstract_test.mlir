// RUN: irfarm-opt %s --deabstract --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT: @square
// CHECK-LABEL: func @inlines_and_merges
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT:    %[[SUM:.*]] = arith.addf %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT:    return %[[SUM]]
func.func private @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = arith.mulf %x, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func @inlines_and_merges(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = call @square(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = call @square(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %dead = call @square(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %r = arith.addf %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// CHECK-LABEL: func @folds
// CHECK-NEXT:    %[[EIGHT:.*]] = arith.constant 8 : index
// CHECK-NEXT:    return %[[EIGHT]]
func.func @folds(%x: tensor<4xf32>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<4xf32>
  %r = arith.addi %n, %n : index
  return %r : index
}

// -----

// CHECK-LABEL: func @arms_share_nothing
// CHECK-COUNT-2: arith.muli
func.func @arms_share_nothing(%c: i1, %x: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %a = arith.muli %x, %x : i32
    scf.yield %a : i32
  } else {
    %b = arith.muli %x, %x : i32
    scf.yield %b : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func private @even
// CHECK-NEXT:    call @even
// CHECK-NOT:   @odd
// CHECK-LABEL: func private @pinned
// CHECK-LABEL: func @keeps_calls
// CHECK-NEXT:    call @even
// CHECK-NEXT:    call @pinned
func.func private @even() {
  call @odd() : () -> ()
  return
}
func.func private @odd() {
  // expected-remark @below {{@even is not inlined: it is recursive, and the limit is 0 levels}}
  call @even() : () -> ()
  return
}
func.func private @pinned() attributes {no_inline} {
  return
}
func.func @keeps_calls() {
  call @even() : () -> ()
  call @pinned() : () -> ()
  return
}

// -----

// CHECK-LABEL: func @inlines_blocks
// CHECK-NEXT:    %[[R:.*]] = scf.execute_region -> i32
// CHECK-NEXT:      cf.cond_br %arg0
// CHECK:           scf.yield %arg1
// CHECK:           scf.yield %arg2
// CHECK:         return %[[R]]
func.func private @pick(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^first, ^second
^first:
  return %x : i32
^second:
  return %y : i32
}
func.func @inlines_blocks(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = call @pick(%c, %x, %y) : (i1, i32, i32) -> i32
  return %r : i32
}

// -----

// CHECK-LABEL: func private @buffered
// CHECK-LABEL: func @keeps_a_buffer_out_of_its_loop
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      call @buffered
func.func private @use(memref<1024xf32>)
// expected-remark @below {{@buffered is not inlined: its 'memref.alloca' would last}}
func.func private @buffered() {
  %buffer = memref.alloca() : memref<1024xf32>
  call @use(%buffer) : (memref<1024xf32>) -> ()
  return
}
func.func @keeps_a_buffer_out_of_its_loop(%n: index) {
  scf.for %i = %n to %n step %n {
    func.call @buffered() : () -> ()
  }
  return
}
