// RUN: irfarm-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{must end with a linalg.generic or a tensor.insert_slice}}
irf.kernel @k {
  %c = arith.constant 0 : i32
}

// -----

irf.kernel @k {
^bb0(%a: tensor<2xf32>):
  // expected-error @below {{precedes a kernel's root}}
  %e = tensor.empty() : tensor<2xf32>
  %r = tensor.insert_slice %e into %a[0] [2] [1] : tensor<2xf32> into tensor<2xf32>
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{names @f, which is not a kernel}}
  %r = irf.dispatch @f outs(%a : tensor<2xf32>)
  return
}

// -----

irf.kernel @k {
^bb0(%a: tensor<2xf32>, %b: tensor<2xf32>):
  %r = tensor.insert_slice %a into %b[0] [2] [1] : tensor<2xf32> into tensor<2xf32>
}
func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{operands that differ from the arguments of @k}}
  %r = irf.dispatch @k outs(%a : tensor<2xf32>)
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %n: index) {
  // expected-error @below {{has 1 sizes for rank 2}}
  %r = irf.reshape %a[%n] : tensor<2xf32> to tensor<?x?xf32>
  return
}
