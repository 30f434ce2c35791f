// RUN: irfarm-opt %s --deabstract | FileCheck %s --implicit-check-not=irf.

!t = tensor<4xf32>
!wrapped = !irf.struct<handle: !t>
!list = tuple<!t, !wrapped, tuple<>>
!mixed = !irf.struct<handle: !t, extent: index>

// CHECK-LABEL: func @list_of_handles
// CHECK-SAME:    (%arg0: tensor<4xf32> {my.tag}, %arg1: tensor<4xf32> {my.tag}, %arg2: i1)
// CHECK-NEXT:    %[[SUM:.*]] = arith.addf %arg0, %arg1
// CHECK-NEXT:    return %[[SUM]], %arg0, %arg1 :
func.func @list_of_handles(%list: !list {my.tag}, %unused: i1) -> (!t, !list) {
  %a = irf.extract %list[0] : !list -> !t
  %w = irf.extract %list[1] : !list -> !wrapped
  %b = irf.extract %w[0] : !wrapped -> !t
  %sum = arith.addf %a, %b : !t
  return %sum, %list : !t, !list
}

// CHECK: func private @external(tensor<4xf32>, index) -> tensor<4xf32>
func.func private @external(!mixed) -> !wrapped

// CHECK-LABEL: func @calls_and_selects
// CHECK-NEXT:    %[[T:.*]] = arith.select %arg0, %arg1, %arg3
// CHECK-NEXT:    %[[N:.*]] = arith.select %arg0, %arg2, %arg4
// CHECK-NEXT:    %[[R:.*]] = call @external(%[[T]], %[[N]])
// CHECK-NEXT:    return %[[R]]
func.func @calls_and_selects(%c: i1, %a: !mixed, %b: !mixed) -> !wrapped {
  %s = arith.select %c, %a, %b : !mixed
  %r = call @external(%s) : (!mixed) -> !wrapped
  return %r : !wrapped
}

// CHECK-LABEL: func @block_arguments
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1(%arg1, %arg2 : {{.*}}), ^bb1(%arg3, %arg4 : {{.*}})
// CHECK-NEXT:  ^bb1(%{{.*}}: tensor<4xf32>, %[[N:.*]]: index)
// CHECK-NEXT:    return %[[N]]
func.func @block_arguments(%c: i1, %a: !mixed, %b: !mixed) -> index {
  cf.cond_br %c, ^join(%a : !mixed), ^join(%b : !mixed)
^join(%m: !mixed):
  %n = irf.extract %m[1] : !mixed -> index
  return %n : index
}

func.func private @grow(%self: !irf.slot<!mixed>) {
  %address = irf.field %self[1] : !irf.slot<!mixed> -> !irf.slot<index>
  %old = irf.load %address : !irf.slot<index>
  %new = arith.addi %old, %old : index
  irf.store %new, %address : !irf.slot<index>
  return
}
func.func private @three() -> index {
  %three = arith.constant 3 : index
  return %three : index
}

// CHECK-LABEL: func @extent_folds_through_a_method
// CHECK-NEXT:    %[[SIX:.*]] = arith.constant 6 : index
// CHECK-NEXT:    return %arg0, %[[SIX]]
func.func @extent_folds_through_a_method(%x: !t) -> !mixed {
  %three = call @three() : () -> index
  %m = irf.pack (%x, %three) : !mixed
  %s = irf.slot : !irf.slot<!mixed>
  irf.store %m, %s : !irf.slot<!mixed>
  call @grow(%s) : (!irf.slot<!mixed>) -> ()
  %r = irf.load %s : !irf.slot<!mixed>
  return %r : !mixed
}

!number = !irf.struct<value: i32>

// CHECK-LABEL: func @initializers
// CHECK-DAG:     %[[FIXED:.*]] = arith.constant dense<{{.}}[1, 2], [2, 1]]> : tensor<2x2xi32>
// CHECK-DAG:     %[[MIXED:.*]] = tensor.from_elements %arg0, %c1_i32 : tensor<2xi32>
// CHECK-DAG:     %[[EMPTY:.*]] = arith.constant dense<> : tensor<0xi32>
// CHECK:         return %[[FIXED]], %[[MIXED]], %[[EMPTY]]
func.func @initializers(%x: !number) -> (tensor<2x2xi32>, tensor<2xi32>, tensor<0xi32>) {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  %s = irf.slot : !irf.slot<!number>
  %f = irf.field %s[0] : !irf.slot<!number> -> !irf.slot<i32>
  irf.store %two, %f : !irf.slot<i32>
  %n = irf.load %s : !irf.slot<!number>
  %row = irf.pack (%one, %n) : tuple<i32, !number>
  %fixed = irf.tensor (%row, %n, %one) : (tuple<i32, !number>, !number, i32) -> tensor<2x2xi32>
  %mixed = irf.tensor (%x, %one) : (!number, i32) -> tensor<2xi32>
  %empty = irf.tensor () : () -> tensor<0xi32>
  return %fixed, %mixed, %empty : tensor<2x2xi32>, tensor<2xi32>, tensor<0xi32>
}

!wide = tuple<i32, tuple<>, tuple<i32, i32>, i32>

// CHECK-LABEL: func @stores_the_leaf_that_is_read
// CHECK-NEXT:    return %arg2
func.func @stores_the_leaf_that_is_read(%x: !wide) -> i32 {
  %s = irf.slot : !irf.slot<tuple<i1, !wide>>
  %second = irf.field %s[1] : !irf.slot<tuple<i1, !wide>> -> !irf.slot<!wide>
  irf.store %x, %second : !irf.slot<!wide>
  %whole = irf.load %second : !irf.slot<!wide>
  %pair = irf.extract %whole[2] : !wide -> tuple<i32, i32>
  %r = irf.extract %pair[1] : tuple<i32, i32> -> i32
  return %r : i32
}
