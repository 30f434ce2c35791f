// RUN: irfarm-opt %s --check-input --deabstract --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT:   private
// CHECK-LABEL: func @passes_a_function
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT:    %[[FOURTH:.*]] = arith.muli %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT:    return %[[FOURTH]]
!t = tensor<2xi32>
!f = (!t) -> !t
func.func private @square(%x: !t) -> !t {
  %y = arith.muli %x, %x : !t
  return %y : !t
}
func.func private @twice(%f: !f, %x: !t) -> !t {
  %y = call_indirect %f(%x) : !f
  %z = call_indirect %f(%y) : !f
  return %z : !t
}
func.func @passes_a_function(%x: !t) -> !t {
  %f = constant @square : !f
  %y = call @twice(%f, %x) : (!f, !t) -> !t
  return %y : !t
}

// -----

// CHECK-NOT:   private
// CHECK-LABEL: func @returns_functions
// CHECK-NEXT:    return %arg1
!f = (tuple<i32, i32>) -> i32
!getter = () -> !f
func.func private @second(%pair: tuple<i32, i32>) -> i32 {
  %r = irf.extract %pair[1] : tuple<i32, i32> -> i32
  return %r : i32
}
func.func private @get() -> !f {
  %f = constant @second : !f
  return %f : !f
}
func.func private @get_getter() -> !getter {
  %get = constant @get : !getter
  return %get : !getter
}
func.func @returns_functions(%pair: tuple<i32, i32>) -> i32 {
  %get = call @get_getter() : () -> !getter
  %f = call_indirect %get() : !getter
  %r = call_indirect %f(%pair) : !f
  return %r : i32
}

// -----

// CHECK-LABEL: func private @again
// CHECK-NEXT:    call @again
// CHECK-LABEL: func @recurses_through_a_value
// CHECK-NEXT:    call @again
!f = () -> ()
func.func private @apply(%f: !f) {
  call_indirect %f() : !f
  return
}
func.func private @again() {
  // expected-remark @below {{@again is not inlined: it is recursive}}
  %f = constant @again : !f
  call @apply(%f) : (!f) -> ()
  return
}
func.func @recurses_through_a_value() {
  %f = constant @again : !f
  call @apply(%f) : (!f) -> ()
  return
}

// -----

!f = (tuple<i32>) -> ()
func.func private @take(%x: tuple<i32>) {
  return
}
func.func private @pinned(%f: !f) attributes {no_inline} {
  return
}
func.func @keeps_a_function_of_a_tuple() {
  // expected-error @below {{the structs and tuples of a function value cannot be split}}
  %f = constant @take : !f
  call @pinned(%f) : (!f) -> ()
  return
}

// -----

// expected-error @below {{a function may not be an argument or a result of a public function}}
func.func @public(%f: () -> ()) {
  return
}

// -----

// expected-error @below {{a function may not be inside a struct or a tuple}}
func.func private @packed(%f: tuple<() -> ()>) {
  return
}

// -----

// expected-error @below {{type 'f8E5M2' is not one of}}
func.func private @unsupported(%f: () -> f8E5M2) {
  return
}

// -----

func.func private @elsewhere()
func.func @names_a_declaration() {
  // expected-error @below {{cannot compile 'func.constant': @elsewhere has no body}}
  %f = constant @elsewhere : () -> ()
  return
}
