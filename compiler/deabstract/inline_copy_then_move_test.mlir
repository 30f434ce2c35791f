// RUN: irfarm-opt %s --deabstract | FileCheck %s

// @inner has one call, so it is copied for @outer, and then moved into @middle with its own call.
// CHECK-LABEL: func.func @middle
// CHECK-NEXT: arith.muli
// CHECK-NEXT: return
// CHECK-LABEL: func.func @outer
// CHECK-NEXT: arith.muli
// CHECK-NEXT: return
func.func private @leaf(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func private @inner(%x: i32) -> i32 {
  %y = call @leaf(%x) : (i32) -> i32
  return %y : i32
}
func.func @middle(%x: i32) -> i32 {
  %y = call @inner(%x) : (i32) -> i32
  return %y : i32
}
func.func @outer(%x: i32) -> i32 {
  %y = call @middle(%x) : (i32) -> i32
  return %y : i32
}
