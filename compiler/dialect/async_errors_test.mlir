// RUN: irfarm-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has a combiner, which copy does not take}}
  %t = irf.start %a combiner add : tensor<4xf32> -> !irf.token<copy, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has a shift, which all_reduce does not take}}
  %t = irf.start %a shift 1 : tensor<4xf32> -> !irf.token<all_reduce, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has a dimension, which permute does not take}}
  %t = irf.start %a dimension 0 : tensor<4xf32> -> !irf.token<permute, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{needs a dimension for all_gather}}
  %t = irf.start %a : tensor<4xf32> -> !irf.token<all_gather, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has dimension 1, which is out of range for rank 1}}
  %t = irf.start %a dimension 1 : tensor<4xf32> -> !irf.token<reduce_scatter, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has dimension -1, which is out of range for rank 1}}
  %t = irf.start %a dimension -1 : tensor<4xf32> -> !irf.token<all_gather, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{changes the element type from 'f32' to 'i32'}}
  %t = irf.start %a : tensor<4xf32> -> !irf.token<copy, tensor<4xi32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{changes the rank from 1 to 2}}
  %t = irf.start %a : tensor<4xf32> -> !irf.token<copy, tensor<4x1xf32>>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  // expected-error @+1 {{makes the dynamic extent 0 static}}
  %t = irf.start %a : tensor<?xf32> -> !irf.token<copy, tensor<4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>) {
  // expected-error @+1 {{changes extent 1 from 2 to 4}}
  %t = irf.start %a dimension 0 : tensor<4x2xf32> -> !irf.token<all_gather, tensor<8x4xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{from 4 to 6, which all_gather does for no number of replicas}}
  %t = irf.start %a dimension 0 : tensor<4xf32> -> !irf.token<all_gather, tensor<6xf32>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{from 4 to 8, which reduce_scatter does for no number of replicas}}
  %t = irf.start %a dimension 0 : tensor<4xf32> -> !irf.token<reduce_scatter, tensor<8xf32>>
  return
}

// -----

func.func @valid(%a: tensor<4x?xf32>) {
  %0 = irf.start %a : tensor<4x?xf32> -> !irf.token<all_reduce, tensor<4x?xf32>>
  %1 = irf.start %a : tensor<4x?xf32> -> !irf.token<permute, tensor<?x?xf32>>
  %2 = irf.start %a dimension 0 : tensor<4x?xf32> -> !irf.token<all_gather, tensor<12x?xf32>>
  %3 = irf.start %a combiner max dimension 0
      : tensor<4x?xf32> -> !irf.token<reduce_scatter, tensor<2x?xf32>>
  return
}
