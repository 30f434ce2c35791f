// RUN: irfarm-opt %s --split-input-file --inline-instances --verify-inner-refs | FileCheck %s

// Two instances of one module, with different paths and one that starts at the module.
// CHECK-NOT: @Leaf
// CHECK-LABEL: irf.module @twice(%arg0: i32)
// CHECK-NEXT: %[[IN0:.*]] = irf.wire sym @in %arg0
// CHECK-NEXT: irf.wire sym @[[W0:w_[0-9]+]] %[[IN0]]
// CHECK-NEXT: %[[P0:.*]] = irf.probe @twice::@[[W0]]
// CHECK-NEXT: %[[OUT0:.*]] = irf.wire sym @out %[[P0]]
// CHECK-NEXT: %[[IN1:.*]] = irf.wire sym @[[I1:in_[0-9]+]] %[[OUT0]]
// CHECK-NEXT: irf.wire sym @[[W1:w_[0-9]+]] %[[IN1]]
// CHECK-NEXT: %[[P1:.*]] = irf.probe @twice::@[[W1]]
// CHECK-NEXT: %[[OUT1:.*]] = irf.wire sym @[[O1:out_[0-9]+]] %[[P1]]
// CHECK-NEXT: irf.wire sym @w %[[OUT1]]
// CHECK: irf.path @first [@twice::@[[W0]]]
// CHECK-NEXT: irf.path @second [@twice::@[[W1]]]
// CHECK-NEXT: irf.path @result [@twice::@[[O1]]]
// CHECK-NEXT: irf.path @own [@twice::@w]
// CHECK-NEXT: irf.path @each [@twice::@in]
// CHECK-NEXT: irf.path @each_0 as "each" [@twice::@[[I1]]]
irf.module private @Leaf(%x: i32 {irf.sym = #irf.sym<@in>}) -> (i32 {irf.sym = #irf.sym<@out>}) {
  %w = irf.wire sym @w %x : i32
  %p = irf.probe @Leaf::@w : i32
  irf.output %p : i32
}
irf.module @twice(%x: i32) -> i32 {
  %a = irf.instance sym @a @Leaf(%x) : (i32) -> i32
  %b = irf.instance sym @b @Leaf(%a) : (i32) -> i32
  %w = irf.wire sym @w %b : i32
  irf.output %w : i32
}
irf.path @first [@twice::@a, @Leaf::@w]
irf.path @second [@twice::@b, @Leaf::@w]
irf.path @result [@twice::@b, @Leaf::@out]
irf.path @own [@twice::@w]
irf.path @each [@Leaf::@in]

// -----

// An instance that cannot be inlined gets its own copy, and one without a path is left alone.
// CHECK: irf.module private @[[CHOSEN:Leaf_[0-9]+]]
// CHECK: irf.module private @[[BARE:Leaf_[0-9]+]]
// CHECK: irf.module private @[[PINNED:Leaf_[0-9]+]]
// CHECK: irf.module private @Leaf(
// CHECK: irf.module @copies
// CHECK-NEXT: irf.instance sym @plain @Leaf(
// CHECK-NEXT: irf.instance sym @chosen select %arg0 [@Other, @[[CHOSEN]]]
// CHECK-NEXT: irf.instance sym @bare @[[BARE]](
// CHECK-NEXT: irf.instance sym @pinned @[[PINNED]](
// CHECK: irf.path @a [@[[CHOSEN]]::@w]
// CHECK-NEXT: irf.path @b [@[[BARE]]]
// CHECK-NEXT: irf.path @c [@[[PINNED]]::@w]
// CHECK-NEXT: irf.verbatim "note" [@copies::@pinned]
irf.module private @Leaf(%x: index) {
  %w = irf.wire sym @w %x : index
  irf.output
}
irf.module private @Other(%x: index) {
  irf.output
}
irf.module @copies(%x: index) {
  irf.instance sym @plain @Leaf(%x) : (index) -> ()
  irf.instance sym @chosen select %x [@Other, @Leaf](%x) : (index) -> ()
  irf.instance sym @bare @Leaf(%x) : (index) -> ()
  irf.instance sym @pinned @Leaf(%x) : (index) -> ()
  irf.output
}
irf.path @a [@copies::@chosen, @Leaf::@w]
irf.path @b [@copies::@bare, @Leaf]
irf.path @c [@copies::@pinned, @Leaf::@w]
irf.verbatim "note" [@copies::@pinned]

// -----

// A bind follows each copy of its instance.
// CHECK-LABEL: irf.module @binds
// CHECK: irf.instance sym @m bound @Monitor
// CHECK: irf.instance sym @[[M:m_[0-9]+]] bound @Monitor
// CHECK: irf.bind @binds::@m
// CHECK: irf.bind @binds::@[[M]]
irf.module private @Monitor() {
  irf.output
}
irf.module private @Leaf(%x: i32 {irf.sym = #irf.sym<@in>}) {
  irf.instance sym @m bound @Monitor() : () -> ()
  irf.output
}
irf.module @binds(%x: i32) {
  irf.instance sym @a @Leaf(%x) : (i32) -> ()
  irf.instance sym @b @Leaf(%x) : (i32) -> ()
  irf.output
}
irf.bind @Leaf::@m
irf.path @a [@binds::@a, @Leaf::@in]
irf.path @b [@binds::@b, @Leaf::@in]
