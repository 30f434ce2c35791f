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
