// DEFINE: %{check} = irfarm-opt %s --split-input-file --verify-diagnostics
// RUN: %{check} --verify-inner-refs
// RUN: %{check} --verify-inner-refs --mlir-disable-threading
// RUN: %{check} --verify-inner-refs=legacy=verifier
// RUN: %{check} --check-input
// RUN: %{check} --inline-instances
// RUN: %{check} --deabstract

irf.module @M(%x: i32) {
  // expected-note @below {{the first definition is here}}
  %a = irf.wire sym @a %x : i32
  // expected-error @below {{label @a is defined twice in @M}}
  %b = irf.wire sym @a %x : i32
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
irf.module @M(%x: i32) {
  // expected-note @below {{the first definition is here}}
  irf.instance sym @a @N() : () -> ()
  // expected-error @below {{label @a is defined twice in @M}}
  irf.instance sym @a @N() : () -> ()
  irf.output
}

// -----

irf.module @M(%c: i1) {
  %s = irf.slot : !irf.slot<i32>
  %t = irf.slot : !irf.slot<i32>
  // expected-note @below {{the first definition is here}}
  %a = irf.wire sym @a %s : !irf.slot<i32>
  scf.if %c {
    // expected-error @below {{label @a is defined twice in @M}}
    %b = irf.wire sym @a %t : !irf.slot<i32>
  }
  irf.output
}

// -----

// expected-note @below {{the first definition is here}}
irf.module @M(%x: i32 {irf.sym = #irf.sym<@a>}) {
  // expected-error @below {{label @a is defined twice in @M}}
  %a = irf.wire sym @a %x : i32
  irf.output
}

// -----

irf.module @M(%x: tuple<i32, i32>) {
  // expected-note @below {{the first definition is here}}
  %a = irf.wire sym @a %x : tuple<i32, i32>
  // expected-error @below {{label @a is defined twice in @M}}
  %b = irf.wire sym [@a field 1] %x : tuple<i32, i32>
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{label @a is on field 1, and the type's largest field id is 0}}
  %a = irf.wire sym [@a field 1] %x : i32
  irf.output
}

// -----

// expected-error @below {{label @a of argument 1 is on field 4, and the type's largest field id is 3}}
irf.module @M(%x: i32, %y: tuple<tuple<i32>, i32> {irf.sym = #irf.sym<[@a field 4]>}) {
  irf.output
}

// -----

// expected-error @below {{label @a of result 0 is on field 1}}
irf.module @M(%x: i32) -> (i32 {irf.sym = #irf.sym<[@a field 1]>}) {
  irf.output %x : i32
}

// -----

irf.module private @Leaf(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module private @Middle(%x: i32) {
  irf.instance sym @leaf @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.module @Top(%x: i32) {
  irf.instance sym @middle @Middle(%x) : (i32) -> ()
  irf.output
}
// expected-error @below {{names @Leaf::@w, which is in the wrong module: expected @Middle, found @Leaf}}
irf.path @p [@Top::@middle, @Leaf::@w]

// -----

irf.module private @Leaf(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module private @Middle(%x: i32) {
  irf.instance sym @leaf @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.module @Top(%x: i32) {
  irf.instance sym @middle @Middle(%x) : (i32) -> ()
  irf.output
}
// expected-error @below {{expected @Leaf, found @Top}}
irf.path @p [@Middle::@leaf, @Top::@middle, @Leaf::@w]

// -----

irf.module private @Leaf(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module private @Middle(%x: i32) {
  irf.instance sym @leaf @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.module @Top(%x: i32) {
  irf.instance sym @middle @Middle(%x) : (i32) -> ()
  irf.output
}
// expected-error @below {{names @Leaf::@x, but @Leaf has no label @x}}
irf.path @p [@Top::@middle, @Middle::@leaf, @Leaf::@x]

// -----

irf.module private @Leaf(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module private @Middle(%x: i32) {
  irf.instance sym @leaf @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.module @Top(%x: i32) {
  irf.instance sym @middle @Middle(%x) : (i32) -> ()
  irf.output
}
// expected-error @below {{names @Middle::@gone, but @Middle has no label @gone}}
irf.path @p [@Top::@middle, @Middle::@gone, @Leaf::@w]

// -----

irf.module private @Leaf(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module private @Middle(%x: i32) {
  irf.instance sym @leaf @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.module @Top(%x: i32) {
  irf.instance sym @middle @Middle(%x) : (i32) -> ()
  irf.output
}
// expected-error @below {{expected @Middle, found @Leaf}}
irf.path @p [@Top::@middle, @Leaf]

// -----

irf.module private @N() {
  irf.output
}
irf.module private @O() {
  irf.output
}
irf.module @M(%x: index) {
  irf.instance sym @i select %x [@N, @O]() : () -> ()
  irf.output
}
irf.path @good [@M::@i, @O]
// expected-error @below {{expected @N or @O, found @M}}
irf.path @p [@M::@i, @M]

// -----

irf.module @M(%x: i32) {
  // expected-note @below {{the label is here}}
  %w = irf.wire sym @w %x : i32
  irf.output
}
// expected-error @below {{which is before the path's end and is not an instance}}
irf.path @p [@M::@w, @M::@w]

// -----

// expected-error @below {{names @Gone, but there is no irf.module @Gone}}
irf.path @p [@Gone]

// -----

func.func private @f()
// expected-error @below {{names @f::@w, but there is no irf.module @f}}
irf.path @p [@f::@w]

// -----

irf.module @N(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module @M(%x: i32) {
  // expected-error @below {{names @N::@w, which is outside its own module @M}}
  %p = irf.probe @N::@w : i32
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{'irf.probe' names @M::@w, but @M has no label @w}}
  %p = irf.probe @M::@w : i32
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
irf.module @M(%x: i32) {
  // expected-note @below {{the label is here}}
  irf.instance sym @i @N() : () -> ()
  // expected-error @below {{an instance, which cannot be probed}}
  %p = irf.probe @M::@i : i32
  irf.output
}

// -----

// expected-note @below {{the label is here}}
irf.module @M() -> (i32 {irf.sym = #irf.sym<@out>}) {
  // expected-error @below {{a result port, which cannot be probed}}
  %p = irf.probe @M::@out : i32
  irf.output %p : i32
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{which does not dominate the probe}}
  %p = irf.probe @M::@w : i32
  // expected-note @below {{the label is here}}
  %w = irf.wire sym @w %x : i32
  irf.output
}

// -----

irf.module @M(%x: i32, %c: i1) {
  scf.if %c {
    // expected-note @below {{the label is here}}
    %w = irf.wire sym @w %x : i32
  }
  // expected-error @below {{which does not dominate the probe}}
  %p = irf.probe @M::@w : i32
  irf.output
}

// -----

irf.module @M(%x: i32) {
  %w = irf.wire sym @w %x : i32
  // expected-error @below {{which has type 'i32', not 'f32'}}
  %p = irf.probe @M::@w : f32
  irf.output
}

// -----

irf.module @M(%x: tuple<tuple<i32>, i8> {irf.sym = #irf.sym<[@f field 3]>}) {
  // expected-error @below {{which has type 'i8', not 'i32'}}
  %p = irf.probe @M::@f : i32
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
// expected-error @below {{'irf.bind' names @N::@i, but @N has no label @i}}
irf.bind @N::@i

// -----

// expected-note @below {{the label is here}}
irf.module @M(%x: i32 {irf.sym = #irf.sym<@x>}) {
  irf.output
}
// expected-error @below {{which is a port or a field, and not an op}}
irf.bind @M::@x

// -----

irf.module @M(%x: tuple<i32, i32>) {
  // expected-note @below {{the label is here}}
  %w = irf.wire sym [@f field 1] %x : tuple<i32, i32>
  irf.output
}
// expected-error @below {{which is a port or a field, and not an op}}
irf.bind @M::@f

// -----

irf.module @M(%x: i32) {
  // expected-note @below {{the label is here}}
  %w = irf.wire sym @w %x : i32
  irf.output
}
// expected-error @below {{which is not an instance}}
irf.bind @M::@w

// -----

irf.module private @N() {
  irf.output
}
irf.module @M(%x: i32) {
  // expected-note @below {{the label is here}}
  irf.instance sym @i @N() : () -> ()
  irf.output
}
// expected-error @below {{an instance that is not marked 'bound'}}
irf.bind @M::@i

// -----

irf.module private @N() {
  irf.output
}
// expected-error @below {{'irf.verbatim' names @N::@w, but @N has no label @w}}
irf.verbatim "text" [@N, @N::@w]

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{'irf.verbatim' names @Gone, but there is no irf.module @Gone}}
  irf.verbatim "text" [@Gone]
  irf.output
}

// -----

func.func private @f()
irf.module @M(%x: i32) {
  // expected-error @below {{'irf.instance' names @f, but there is no irf.module @f}}
  irf.instance @f() : () -> ()
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
irf.module @M(%x: i32) {
  // expected-error @below {{names @N, whose argument count is 0, not 1}}
  irf.instance @N(%x) : (i32) -> ()
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
irf.module @M(%x: i32) {
  // expected-error @below {{names @N, whose result count is 0, not 1}}
  %r = irf.instance @N() : () -> i32
  irf.output
}

// -----

irf.module @A(%x: i32) {
  %w = irf.wire sym @w %x : i32
  irf.output
}
irf.module @B(%x: f32) {
  irf.output
}
irf.module @M(%x: i32, %i: index) {
  // expected-error @below {{names @B, whose argument 0 has type 'f32', not 'i32'}}
  irf.instance select %i [@A, @B](%x) : (i32) -> ()
  irf.output
}

// -----

irf.module @M(%x: i32) {
  // expected-error @below {{puts @M inside itself, in a cycle of length 1}}
  irf.instance @M(%x) : (i32) -> ()
  irf.output
}

// -----

irf.module private @N() {
  irf.output
}
irf.module @A(%x: index) {
  irf.instance @M(%x) : (index) -> ()
  irf.output
}
irf.module @M(%x: index) {
  // expected-error @below {{puts @A inside itself, in a cycle of length 2}}
  irf.instance @A(%x) : (index) -> ()
  irf.instance @N() : () -> ()
  irf.output
}
