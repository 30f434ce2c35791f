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
  // expected-error @below {{cannot compile 'arith.truncf': type 'bf16'}}
  %r = arith.truncf %a : f32 to bf16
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
