// RUN: irfarm-opt %s --check-input --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @below {{cannot compile 'scf.forall'}}
  scf.forall (%i) in (%n) {
  }
  return
}

// -----

// expected-error @below {{cannot compile 'func.func': type 'memref<4xf32>' is not one of}}
func.func @f(%a: memref<4xf32>) {
  return
}

// -----

// expected-error @below {{type 'tensor<*xf32>' is not one of}}
func.func @f(%a: tensor<*xf32>) {
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{cannot compile 'arith.truncf': type 'f8E5M2'}}
  %r = arith.truncf %a : f32 to f8E5M2
  return
}

// -----

func.func private @elsewhere()
func.func @f() {
  // expected-error @below {{cannot compile 'func.call': @elsewhere has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

module {
  // expected-error @below {{cannot compile 'builtin.module'}}
  module @inner {
  }
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{the only rounding mode is to_nearest_even}}
  %r = arith.truncf %a upward : f32 to f16
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{a divisor in an indexing map is not a positive constant}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 0)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^body(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<?xf32>
  return
}

// -----

// expected-error @below {{a slot may not be a result}}
func.func private @f(%s: !irf.slot<i32>) -> !irf.slot<i32> {
  return %s : !irf.slot<i32>
}

// -----

// expected-error @below {{cannot compile 'irf.module': a slot may not be a result}}
irf.module private @M(%s: !irf.slot<i32>) -> !irf.slot<i32> {
  irf.output %s : !irf.slot<i32>
}

// -----

// expected-error @below {{a slot may not be an argument of a public function}}
func.func @f(%s: !irf.slot<i32>) {
  return
}

// -----

// expected-error @below {{a slot may not be an argument of a public function}}
func.func @f(%s: memref<i32>) {
  return
}

// -----

// expected-error @below {{a slot may not be inside a slot}}
func.func private @f(%s: !irf.slot<!irf.slot<i32>>) {
  return
}

// -----

// expected-error @below {{a slot may not be inside a struct or a tuple}}
func.func private @f(%s: !irf.slot<i32>, %t: tuple<i32, !irf.slot<i32>>) {
  return
}

// -----

// expected-error @below {{a token may not be inside a slot}}
func.func private @f(%s: !irf.slot<!irf.token<copy, tensor<4xf32>>>) {
  return
}

// -----

// expected-error @below {{a token may not be inside a struct or a tuple}}
func.func private @f(%s: !irf.struct<t: !irf.token<copy, tensor<4xf32>>>) {
  return
}

// -----

// expected-error @below {{a token may not be an argument or a result of a public function}}
func.func @f(%t: !irf.token<copy, tensor<4xf32>>) {
  return
}

// -----

// expected-error @below {{a token may not be an argument or a result of a public function}}
func.func @f(%x: tensor<4xf32>) -> !irf.token<copy, tensor<4xf32>> {
  %t = irf.start %x : tensor<4xf32> -> !irf.token<copy, tensor<4xf32>>
  return %t : !irf.token<copy, tensor<4xf32>>
}

// -----

// expected-error @below {{type 'tensor<4x!irf.struct<a: i32>>' is not one of}}
func.func @f(%t: tensor<4x!irf.struct<a: i32>>) {
  return
}

// -----

// expected-error @below {{type 'f8E5M2' is not one of}}
func.func @f(%t: tuple<i32, tuple<f8E5M2>>) {
  return
}

// -----

func.func @f(%x: f32) -> f32 {
  %good = memref.alloca() : memref<f32>
  memref.store %x, %good[] : memref<f32>
  %y = memref.load %good[] : memref<f32>
  // expected-error @below {{type 'memref<1xf32>' is not one of}}
  %bad = memref.alloca() : memref<1xf32>
  return %y : f32
}

// -----

func.func @f() {
  // expected-error @below {{cannot compile 'memref.alloc'}}
  %m = memref.alloc() : memref<f32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{cannot compile 'affine.for'}}
  affine.for %i = 0 to %n {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{cannot compile 'affine.min': a divisor in its map is not positive}}
  %r = affine.min affine_map<(i) -> (4, i floordiv 0)>(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{cannot compile 'index.casts': type 'i7' is not one of}}
  %r = index.casts %n : index to i7
  return
}

// -----

func.func @f() {
  // expected-error @below {{cannot compile 'ub.poison': its type is neither a scalar nor a tensor}}
  %r = ub.poison : !irf.slot<i32>
  return
}
