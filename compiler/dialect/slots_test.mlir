// RUN: irfarm-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tuple<i32, i32>) {
  // expected-error @below {{has 2 elements, and 'tensor<3xi32>' has 3}}
  %t = irf.tensor (%x) : (tuple<i32, i32>) -> tensor<3xi32>
  return
}

// -----

func.func @f(%x: i32, %y: tuple<tuple<f32>>) {
  // expected-error @below {{operand 1 holds 'f32', and the elements are 'i32'}}
  %t = irf.tensor (%x, %y) : (i32, tuple<tuple<f32>>) -> tensor<2xi32>
  return
}

// -----

func.func @f(%x: complex<f32>) {
  // expected-error @below {{which is not a signless integer, an index or a float}}
  %t = irf.tensor (%x) : (complex<f32>) -> tensor<1xcomplex<f32>>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{must be statically shaped tensor}}
  %t = irf.tensor (%x) : (i32) -> tensor<?xi32>
  return
}

// -----

func.func @f(%s: !irf.slot<i32>) {
  // expected-error @below {{is not the result of an irf.begin_access}}
  irf.end_access %s : !irf.slot<i32>
  return
}

// -----

func.func @f(%x: tuple<i32>) {
  // expected-error @below {{takes field 1 of 'tuple<i32>', which has 1}}
  %y = irf.extract %x[1] : tuple<i32> -> i32
  return
}

// -----

func.func @f(%s: !irf.slot<tuple<i32>>) {
  // expected-error @below {{gives 'f32', and field 0 is 'i32'}}
  %f = irf.field %s[0] : !irf.slot<tuple<i32>> -> !irf.slot<f32>
  return
}
