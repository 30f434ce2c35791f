// Attributes of unknown dialects are ignored, but their ops and types are refused.

// RUN: irfarm-opt %s --allow-unregistered-dialect --check-input --split-input-file \
// RUN:   --verify-diagnostics
// RUN: not irfarm-compile %s -o %t 2>&1 | FileCheck %s

func.func @op(%x: f32) -> f32 attributes {other.note = #other.note<"fine">} {
  // CHECK: :[[@LINE+2]]:8: error: cannot compile 'other.negate'
  // expected-error @below {{cannot compile 'other.negate'}}
  %y = "other.negate"(%x) : (f32) -> f32
  return %y : f32
}

// -----

// expected-error @below {{type '!other.handle' is not one of}}
func.func @type(%x: !other.handle) {
  return
}

// -----

// expected-error @below {{type 'tensor<4xf32, #other.layout>' is not one of}}
func.func @encoding(%x: tensor<4xf32, #other.layout>) {
  return
}
