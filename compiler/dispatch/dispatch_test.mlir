// RUN: irfarm-opt %s --dispatch --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @fuses_a_diamond
// CHECK-NEXT:    %[[OUT:.*]] = tensor.empty
// CHECK-NEXT:    %[[R:.*]] = irf.dispatch @kernel_0 ins(%arg0 : tensor<4xf32>) outs(%[[OUT]]
// CHECK-NEXT:    return %[[R]]
// CHECK:       irf.kernel @kernel_0
// CHECK:         math.exp
// CHECK-NOT:     math.exp
// CHECK:         linalg.yield
func.func @fuses_a_diamond(%x: tensor<4xf32>) -> tensor<4xf32> {
  %two = arith.constant dense<2.0> : tensor<4xf32>
  %e = math.exp %x : tensor<4xf32>
  %a = arith.mulf %e, %two : tensor<4xf32>
  %r = arith.addf %e, %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A result that is needed anyway is not computed twice, and the two share a kernel.
// CHECK-LABEL: func @shares_a_kernel
// CHECK-COUNT-2: irf.dispatch @kernel_0
// CHECK:       irf.kernel
// CHECK-NOT:   irf.kernel
func.func @shares_a_kernel(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %a = math.exp %x : tensor<4xf32>
  %b = math.exp %a : tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// -----

// A matmul reads each element many times.
// CHECK-LABEL: func @keeps_work_out_of_a_matmul
// CHECK-COUNT-2: irf.dispatch
func.func @keeps_work_out_of_a_matmul(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %e = math.exp %x : tensor<4x4xf32>
  %r = linalg.matmul ins(%e, %x : tensor<4x4xf32>, tensor<4x4xf32>)
                     outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: func @checks_extents_and_fuses
// CHECK-DAG:     %[[M:.*]] = tensor.dim %arg0
// CHECK-DAG:     %[[N:.*]] = tensor.dim %arg1
// CHECK:         irf.check_equal %[[N]], %[[M]], "dimension 0 of operand 1 of arith.addf"
// CHECK:         %[[R:.*]] = irf.dispatch
// CHECK-NEXT:    return %[[R]], %[[M]]
func.func @checks_extents_and_fuses(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %a = arith.addf %x, %y : tensor<?xf32>
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = math.exp %a : tensor<?xf32>
  return %r, %n : tensor<?xf32>, index
}

// -----

func.func @tensor_in_a_payload(%x: tensor<4xf32>, %v: f32) -> tensor<4xf32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{cannot compile 'math.exp' inside the body of an op on tensors}}
    %t = math.exp %x : tensor<4xf32>
    %e = tensor.extract %t[%i] : tensor<4xf32>
    tensor.yield %e : f32
  } : tensor<4xf32>
  return %r : tensor<4xf32>
}
