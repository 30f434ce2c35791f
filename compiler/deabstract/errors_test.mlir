// RUN: irfarm-opt %s --deabstract --allow-unregistered-dialect --split-input-file --verify-diagnostics

!layer = !irf.struct<weight: f32, bias: f32>
!model = !irf.struct<none: tuple<>, layers: tuple<!layer>>
func.func @field(%x: f32) -> !model {
  // expected-note @below {{the slot is declared here}}
  %s = irf.slot : !irf.slot<!model>
  %layers = irf.field %s[1] : !irf.slot<!model> -> !irf.slot<tuple<!layer>>
  %layer = irf.field %layers[0] : !irf.slot<tuple<!layer>> -> !irf.slot<!layer>
  %weight = irf.field %layer[0] : !irf.slot<!layer> -> !irf.slot<f32>
  irf.store %x, %weight : !irf.slot<f32>
  // expected-error @below {{this reads field 'layers.0.bias', which is uninitialised}}
  %r = irf.load %s : !irf.slot<!model>
  return %r : !model
}

// -----

func.func @loop_may_not_run(%n: index) -> index {
  // expected-note @below {{declared here}}
  %s = irf.slot : !irf.slot<index>
  scf.for %i = %n to %n step %n {
    irf.store %i, %s : !irf.slot<index>
  }
  // expected-error @below {{this reads a slot, which is uninitialised on some path}}
  %r = irf.load %s : !irf.slot<index>
  return %r : index
}

// -----

!s = !irf.slot<tuple<i32, i32>>
func.func @destroyed(%c: i1, %x: tuple<i32, i32>, %target: !s) {
  // expected-note @below {{declared here}}
  %s = irf.slot : !s
  irf.store %x, %s : !s
  scf.if %c {
    %second = irf.field %s[1] : !s -> !irf.slot<i32>
    // expected-note @below {{it is destroyed here}}
    irf.destroy %second : !irf.slot<i32>
  }
  // expected-error @below {{field '1', which is uninitialised on some path}}
  irf.copy %s to %target : !s
  return
}

// -----

func.func @each_trip_has_a_new_slot(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-note @below {{declared here}}
    %s = memref.alloca() : memref<index>
    // expected-error-re @below {{which is uninitialised{{$}}}}
    %last = memref.load %s[] : memref<index>
    memref.store %i, %s[] : memref<index>
  }
  return
}

// -----

func.func @unknown_user(%x: tuple<i32>) {
  // expected-error @below {{cannot deabstract 'my.use': its structs and tuples cannot be split}}
  "my.use"(%x) : (tuple<i32>) -> ()
  return
}

// -----

func.func @cycle() {
  "my.graph"() ({
    // expected-error @below {{it uses a value before its definition}}
    %s = irf.begin_access %s : !irf.slot<i32>
  }) : () -> ()
  return
}

// -----

func.func @nested_symbols() {
  // expected-error @below {{cannot deabstract 'builtin.module': it is inside a function}}
  builtin.module {}
  return
}

// -----

!a = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
!b = tuple<!a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a>
!c = tuple<!b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b>
!d = tuple<!c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c>
!e = tuple<!d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d>
// expected-error @below {{an aggregate is past the limit of 1048576 fields or 256 levels}}
func.func private @too_wide(!irf.slot<!e>)

// -----

!a = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
!b = tuple<!a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a, !a>
!c = tuple<!b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b, !b>
!d = tuple<!c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c, !c>
!e = tuple<!d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d, !d>
// expected-error @below {{has reached 34602975 fields, and the limit is 33554432}}
func.func @too_many() -> (!e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e,
                          !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e, !e) {
  "my.trap"() : () -> ()
}
