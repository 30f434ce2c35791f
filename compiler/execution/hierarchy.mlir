!row = tensor<?xf32>
!state = !irf.struct<count: i32, rows: tuple<!row, !row>>

func.func private @square(%x: !row) -> !row {
  %y = arith.mulf %x, %x : !row
  return %y : !row
}

irf.module private @Square(%x: !row {irf.sym = #irf.sym<@in>})
    -> (!row {irf.sym = #irf.sym<@out>}) {
  %y = call @square(%x) : (!row) -> !row
  irf.output %y : !row
}

irf.module private @Layer(%x: !row) -> !row {
  %y = irf.instance sym @square @Square(%x) : (!row) -> !row
  %sum = arith.addf %x, %y : !row
  %w = irf.wire sym @sum %sum : !row
  irf.output %w : !row
}

irf.module @nested(%x: !row) -> !row {
  %a = irf.instance sym @a @Layer(%x) : (!row) -> !row
  %b = irf.instance sym @b @Layer(%a) : (!row) -> !row
  %c = irf.instance @Layer(%b) : (!row) -> !row
  irf.output %c : !row
}
irf.path @first [@nested::@a, @Layer::@square, @Square::@out]
irf.path @second [@nested::@b, @Layer::@square, @Square::@out]
irf.path @instance [@nested::@a]
irf.path @bare [@nested::@b, @Layer]
irf.path @every [@Layer::@square, @Square::@in]

irf.module private @Fields(%s: !state {irf.sym = #irf.sym<[@all, @count field 1, @last field 4]>})
    -> (!row, i32) {
  %last = irf.probe @Fields::@last : !row
  %count = irf.probe @Fields::@count : i32
  irf.output %last, %count : !row, i32
}

irf.module @fields(%x: !row, %count: i32) -> (!row, i32) {
  %y = arith.negf %x : !row
  %rows = irf.pack (%x, %y) : tuple<!row, !row>
  %s = irf.pack (%count, %rows) : !state
  %r:2 = irf.instance sym @i @Fields(%s) : (!state) -> (!row, i32)
  irf.output %r#0, %r#1 : !row, i32
}
irf.path @state [@fields::@i, @Fields::@all]
irf.path @last [@fields::@i, @Fields::@last]
irf.path @results [@Fields]

// Negates a row whose first element is positive.
irf.module private @Branches(%x: !row) -> (!row {irf.sym = #irf.sym<@out>}) {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %head = tensor.extract %x[%first] : !row
  %isPositive = arith.cmpf ogt, %head, %zero : f32
  cf.cond_br %isPositive, ^negate, ^keep
^negate:
  %y = arith.negf %x : !row
  irf.output %y : !row
^keep:
  irf.output %x : !row
}

irf.module @choose(%x: !row, %choice: index) -> !row {
  %y = irf.instance sym @i select %choice [@Square, @Branches, @Layer](%x) : (!row) -> !row
  irf.output %y : !row
}
irf.path @chosen [@choose::@i, @Branches::@out]

irf.module private @Require(%ok: i1) {
  cf.assert %ok, "the monitor objects"
  irf.output
}

irf.module @monitored(%on: i1, %off: i1) -> i1 {
  irf.instance sym @on bound @Require(%on) : (i1) -> ()
  irf.instance sym @off bound @Require(%off) : (i1) -> ()
  irf.output %on : i1
}
irf.bind @monitored::@on

irf.module @counter(%n: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> index {
    %w = irf.wire sym @sum %sum : index
    %next = arith.addi %w, %i : index
    scf.yield %next : index
  }
  irf.output %total : index
}
irf.path @sum [@counter::@sum]
