// RUN: irfarm-opt %s --schedule | FileCheck %s

!big = tensor<1024xf32>

// CHECK-LABEL: func @one_at_a_time
// CHECK-NEXT:    %[[A:.*]] = tensor.empty
// CHECK-NEXT:    tensor.extract %[[A]]
// CHECK-NEXT:    irf.release %[[A]]
// CHECK-NEXT:    %[[B:.*]] = tensor.empty
// CHECK-NEXT:    tensor.extract %[[B]]
// CHECK-NEXT:    irf.release %[[B]]
func.func @one_at_a_time(%i: index) -> (f32, f32) {
  %a = tensor.empty() : !big
  %b = tensor.empty() : !big
  %x = tensor.extract %a[%i] : !big
  %y = tensor.extract %b[%i] : !big
  return %x, %y : f32, f32
}

// CHECK-LABEL: func @nothing_passes_a_check
// CHECK-NEXT:    irf.check_equal
// CHECK-NEXT:    tensor.empty
func.func @nothing_passes_a_check(%i: index, %j: index) -> (f32, f32) {
  %a = tensor.empty() : !big
  %b = tensor.empty() : !big
  irf.check_equal %i, %j, "i"
  %x = tensor.extract %a[%i] : !big
  %y = tensor.extract %b[%i] : !big
  return %x, %y : f32, f32
}

// CHECK-LABEL: func @shares_all_but_the_last_use
// CHECK-NEXT:    irf.release %arg1
// CHECK-NEXT:    %[[COPY:.*]] = irf.share %arg0
// CHECK-NEXT:    tensor.insert %arg2 into %[[COPY]]
// CHECK-NEXT:    tensor.insert %arg2 into %arg0
// CHECK-NEXT:    return
func.func @shares_all_but_the_last_use(%a: !big, %unused: !big, %v: f32, %i: index) -> (!big, !big) {
  %x = tensor.insert %v into %a[%i] : !big
  %y = tensor.insert %v into %a[%i] : !big
  return %x, %y : !big, !big
}

// CHECK-LABEL: func @arms_take_over
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      irf.release %arg2
// CHECK-NEXT:      scf.yield %arg1
// CHECK-NEXT:    } else {
// CHECK-NEXT:      irf.release %arg1
// CHECK-NEXT:      scf.yield %arg2
func.func @arms_take_over(%c: i1, %a: !big, %b: !big) -> !big {
  %r = scf.if %c -> !big {
    scf.yield %a : !big
  } else {
    scf.yield %b : !big
  }
  return %r : !big
}

// CHECK-LABEL: func @dies_on_one_edge
// CHECK-NEXT:    cf.cond_br %arg0, ^[[LEFT:.*]], ^[[RIGHT:.*]]
// CHECK:       ^[[LEFT]]:
// CHECK-NEXT:    irf.release %arg2
// CHECK-NEXT:    cf.br ^{{.*}}(%arg1
// CHECK:       ^[[RIGHT]]:
// CHECK-NEXT:    irf.release %arg1
// CHECK-NEXT:    cf.br ^{{.*}}(%arg2
func.func @dies_on_one_edge(%c: i1, %a: !big, %b: !big) -> !big {
  cf.cond_br %c, ^exit(%a : !big), ^exit(%b : !big)
^exit(%r: !big):
  return %r : !big
}
