// RUN: irfarm-opt %s --dispatch=target=cuda --split-input-file | FileCheck %s
// RUN: irfarm-opt %s --dispatch --split-input-file | FileCheck %s --check-prefix=HOST

// HOST-NOT: irf.reduces

// CHECK-LABEL: func @takes_in_its_fill_and_consumer
// CHECK:         irf.dispatch
// CHECK-NEXT:    return
// CHECK:         %[[ONE:.*]] = arith.constant 1.0
// CHECK:         %[[SUM:.*]] = arith.addf %[[ONE]], %{{.*}} {irf.reduces}
// CHECK-NEXT:    math.sqrt %[[SUM]]
func.func @takes_in_its_fill_and_consumer(%x: tensor<4x9xf32>) -> tensor<4xf32> {
  %one = arith.constant dense<1.0> : tensor<4xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4x9xf32>) outs(%one : tensor<4xf32>)
      dimensions = [1]
  %y = math.sqrt %sum : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: func @keeps_a_result_that_is_needed
// CHECK-COUNT-2: irf.dispatch
func.func @keeps_a_result_that_is_needed(%x: tensor<4x9xf32>, %init: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>) {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<4x9xf32>) outs(%init : tensor<4xf32>)
      dimensions = [1]
  %y = math.sqrt %sum : tensor<4xf32>
  return %sum, %y : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func @keeps_out_a_consumer_that_may_fault
// CHECK-COUNT-2: irf.dispatch
func.func @keeps_out_a_consumer_that_may_fault(%x: tensor<4x9xi32>, %init: tensor<4xi32>)
    -> tensor<4xi32> {
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<4x9xi32>) outs(%init : tensor<4xi32>)
      dimensions = [1]
  %y = arith.divsi %init, %sum : tensor<4xi32>
  return %y : tensor<4xi32>
}

// -----

// HOST-LABEL:  func @ignores_a_mark_in_the_input
// CHECK-LABEL: func @ignores_a_mark_in_the_input
// CHECK-NOT:     irf.reduces
func.func @ignores_a_mark_in_the_input(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.subf %x, %x {irf.reduces} : tensor<4xf32>
  return %y : tensor<4xf32>
}
