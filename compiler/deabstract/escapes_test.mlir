// RUN: irfarm-opt %s --deabstract --allow-unregistered-dialect --verify-diagnostics | FileCheck %s

!s = !irf.slot<i32>
!box = !irf.slot<tuple<tuple<i32>>>

func.func private @pinned(%s: !s) attributes {no_inline} {
  return
}

// CHECK-LABEL: func @through_fields_and_markers
// CHECK-NEXT:    irf.slot
// CHECK-NOT:     _access
// CHECK:         call @pinned
func.func @through_fields_and_markers() {
  // expected-remark @below {{this slot stays in memory: it is passed to @pinned, which is not inlined}}
  %s = irf.slot : !box
  %outer = irf.field %s[0] : !box -> !irf.slot<tuple<i32>>
  %access = irf.begin_access %outer : !irf.slot<tuple<i32>>
  %inner = irf.field %access[0] : !irf.slot<tuple<i32>> -> !s
  // expected-note @below {{it escapes here}}
  call @pinned(%inner) : (!s) -> ()
  irf.end_access %access : !irf.slot<tuple<i32>>
  return
}

// CHECK-LABEL: func @address_as_a_value
func.func @address_as_a_value(%c: i1, %other: !s, %holder: !irf.slot<!s>) -> !s {
  // expected-remark @below {{its address is an operand of 'arith.select'}}
  %a = irf.slot : !s
  // expected-note @below {{escapes here}}
  %r = arith.select %c, %a, %other : !s
  // expected-remark @below {{its address is stored}}
  %b = irf.slot : !s
  // expected-note @below {{escapes here}}
  irf.store %b, %holder : !irf.slot<!s>
  return %r : !s
}

// CHECK-LABEL: func @unknown_regions
// CHECK-COUNT-2: irf.slot :
// CHECK-NOT:     irf.slot :
// CHECK:         "my.use"(%{{.*}}, %arg0)
func.func @unknown_regions(%x: i32) {
  // expected-remark @below {{the control flow of 'my.region' is unknown}}
  %read = irf.slot : !s
  // expected-remark @below {{the control flow of 'my.branch' is unknown}}
  %written = irf.slot : !s
  "my.region"() ({
    %local = irf.slot : !s
    irf.store %x, %local : !s
    // expected-note @below {{escapes here}}
    %a = irf.load %read : !s
    %b = irf.load %local : !s
    "my.use"(%a, %b) : (i32, i32) -> ()
  }) : () -> ()
  "my.branch"()[^next] : () -> ()
^next:
  // expected-note @below {{escapes here}}
  irf.store %x, %written : !s
  return
}

// CHECK-LABEL: func @written_in_a_payload
func.func @written_in_a_payload(%x: i32) -> tensor<4xi32> {
  // expected-remark @below {{it is written in the body of 'tensor.generate'}}
  %s = irf.slot : !s
  %t = tensor.generate {
  ^bb0(%i: index):
    // expected-note @below {{escapes here}}
    irf.store %x, %s : !s
    tensor.yield %x : i32
  } : tensor<4xi32>
  return %t : tensor<4xi32>
}

// CHECK-LABEL: func @memrefs
// CHECK-COUNT-2: memref.alloca
func.func @memrefs(%i: index, %x: i32) {
  %array = memref.alloca() : memref<2xi32>
  memref.store %x, %array[%i] : memref<2xi32>
  // expected-remark @below {{an index is not the constant 0}}
  %one = memref.alloca() : memref<1xi32>
  // expected-note @below {{escapes here}}
  memref.store %x, %one[%i] : memref<1xi32>
  return
}

// CHECK-LABEL: func @no_zero_of_this_type
// CHECK-NEXT:    memref.alloca
// CHECK-NEXT:    %[[ANY:.*]] = memref.load
// CHECK:         scf.yield %[[ANY]]
func.func @no_zero_of_this_type(%c: i1, %x: complex<f32>) -> complex<f32> {
  %s = memref.alloca() : memref<complex<f32>>
  scf.if %c {
    memref.store %x, %s[] : memref<complex<f32>>
  }
  %r = memref.load %s[] : memref<complex<f32>>
  return %r : complex<f32>
}

// CHECK-LABEL: func private @by_address
// CHECK-LABEL: func @takes_an_address
func.func private @by_address() {
  return
}
func.func @takes_an_address() -> (() -> ()) {
  call @by_address() : () -> ()
  %f = func.constant @by_address : () -> ()
  return %f : () -> ()
}
