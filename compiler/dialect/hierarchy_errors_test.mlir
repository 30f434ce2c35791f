// RUN: irfarm-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{requires one region}}
"builtin.module"() : () -> ()

// -----

// expected-error @below {{expects region #0 to have 0 or 1 blocks}}
"builtin.module"() ({
^a:
^b:
}) : () -> ()

// -----

func.func @f() {
  builtin.module {
    // expected-error @below {{must be at the top level of a builtin.module}}
    irf.module @M() {
      irf.output
    }
  }
  return
}

// -----

// expected-error @below {{region with at least 1 blocks}}
irf.module private @M(i32)

// -----

irf.module @M(%x: i32) -> f32 {
  // expected-error @below {{gives ('i32'), and the module's results are ('f32')}}
  irf.output %x : i32
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{must be inside an irf.module, with only scf ops between}}
  %w = irf.wire sym @w %x : i32
  return
}

// -----

irf.module @M(%x: i32) {
  %t = tensor.generate {
  ^body(%i: index):
    // expected-error @below {{must be inside an irf.module, with only scf ops between}}
    %w = irf.wire sym @w %x : i32
    tensor.yield %w : i32
  } : tensor<4xi32>
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{a label's name is empty}}
  %w = irf.wire sym @"" %x : i32
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{unknown visibility 'secret'}}
  %w = irf.wire sym [@w secret] %x : i32
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{the list of labels is empty}}
  %w = irf.wire sym [] %x : i32
  irf.output
}

// -----

irf.module @M(%x: tuple<i32, i32>) {
  // expected-error @below {{field 2 has two labels, @a and @b}}
  %w = irf.wire sym [@b field 2, @a field 2] %x : tuple<i32, i32>
  irf.output
}

// -----

irf.module @M(%x: tuple<i32, i32>) {
  // expected-error @below {{the list has the label @a twice}}
  %w = irf.wire sym [@a field 1, @a field 2] %x : tuple<i32, i32>
  irf.output
}

// -----

// expected-error @below {{field 1 has two labels, @a and @b}}
irf.module @M(%x: tuple<i32, i32> {irf.sym = #irf.sym<[@a field 1, @b field 1]>}) {
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{has a field label, which only ports and wires may}}
  irf.instance sym [@i field 1] @N() : () -> ()
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{field 0 has two labels, @i and @j}}
  irf.instance sym [@i, @j] @N() : () -> ()
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{cannot carry 'irf.sym'}}
  %s = irf.slot {irf.sym = #irf.sym<[@m field 1]>} : !irf.slot<tuple<i32>>
  irf.output
}

// -----

// expected-error @below {{has a port label, which only an irf.module may}}
func.func @f(%x: i32 {irf.sym = #irf.sym<@x>}) {
  return
}

// -----

// expected-error @below {{has a port label that is not an #irf.sym}}
irf.module @M(%x: i32) -> (i32 {irf.sym = "out"}) {
  irf.output %x : i32
}

// -----

irf.module @M(%x: index) {
  // expected-error @below {{names no module}}
  irf.instance select %x []() : () -> ()
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{names 2 modules, and has no choice}}
  "irf.instance"() <{modules = [@A, @B], operandSegmentSizes = array<i32: 0, 0>}> : () -> ()
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{is bound, so it may have no results}}
  %r = irf.instance sym @i bound @N() : () -> i32
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{names @M, which is not of the form @module::@label}}
  %p = irf.probe @M : i32
  irf.output
}

// -----

// expected-error @below {{names @M::@a::@b, which is not of the form @module::@label}}
irf.bind @M::@a::@b

// -----

// expected-error @below {{names @M::@a::@b, which is not of the form @module or @module::@label}}
irf.path @p [@M::@a::@b]

// -----

// expected-error @below {{names @M::@a::@b, which is not of the form}}
irf.verbatim "" [@M::@a::@b]

// -----

// expected-error @below {{is empty}}
irf.path @p []

// -----

// expected-error @below {{has the bare module @B before its end}}
irf.path @p [@A::@b, @B, @C::@w]

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{must be at the top level of a builtin.module}}
  irf.bind @M::@i
  irf.output
}
