// RUN: irfarm-opt %s --deabstract=metrics 2>&1 | FileCheck %s --check-prefix=NOW --implicit-check-not=irf.
// RUN: irfarm-opt %s --deabstract='legacy=deabstraction metrics' 2>&1 | FileCheck %s

// NOW:   "deabstract.surviving_slots"
// NOW:   "value": 0
// NOW:   "deabstract.memory_ops"
// NOW:   "value": 0
// CHECK: "deabstract.surviving_slots"
// CHECK: "value": 4
// CHECK: "deabstract.memory_ops"
// CHECK: "value": 8

!t = tensor<4xf32>
!box = !irf.struct<handle: !t>
!s = !irf.slot<!box>
!f = !irf.slot<!t>

// CHECK-LABEL: func @simple
// CHECK-NEXT:    return %arg0
func.func @simple(%x: !box) -> !t {
  %s = irf.slot : !s
  %other = irf.slot : !s
  %access = irf.begin_access %s : !s
  irf.store %x, %access : !s
  irf.end_access %access : !s
  irf.copy %s to %other : !s
  irf.destroy %s : !s
  %f = irf.field %other[0] : !s -> !f
  %r = irf.load %f : !f
  return %r : !t
}

// CHECK-LABEL: func @field_store
// CHECK-NEXT:    irf.slot
func.func @field_store(%x: !t) -> !box {
  %s = irf.slot : !s
  %f = irf.field %s[0] : !s -> !f
  irf.store %x, %f : !f
  %r = irf.load %s : !s
  return %r : !box
}

// CHECK-LABEL: func @field_load_under_a_marker
// CHECK-NEXT:    irf.slot
func.func @field_load_under_a_marker(%x: !box) -> !t {
  %s = irf.slot : !s
  irf.store %x, %s : !s
  %access = irf.begin_access %s : !s
  %f = irf.field %access[0] : !s -> !f
  %r = irf.load %f : !f
  irf.end_access %access : !s
  return %r : !t
}

// CHECK-LABEL: func @nested_markers
// CHECK-NEXT:    irf.slot
// CHECK-NOT:     _access
func.func @nested_markers(%x: !box) -> !box {
  %s = irf.slot : !s
  %outer = irf.begin_access %s : !s
  %inner = irf.begin_access %outer : !s
  irf.store %x, %inner : !s
  irf.end_access %inner : !s
  irf.end_access %outer : !s
  %r = irf.load %s : !s
  return %r : !box
}

// CHECK-LABEL: func @field_used_twice
// CHECK-NEXT:    irf.slot
func.func @field_used_twice(%x: !t) -> !t {
  %s = irf.slot : !s
  %f = irf.field %s[0] : !s -> !f
  irf.store %x, %f : !f
  %r = irf.load %f : !f
  return %r : !t
}
