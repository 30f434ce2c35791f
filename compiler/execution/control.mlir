!vector = tensor<?xf32>

func.func @swap_loop(%a: !vector, %b: !vector, %n: index, %step: index) -> (!vector, !vector) {
  %c0 = arith.constant 0 : index
  %r:2 = scf.for %i = %c0 to %n step %step iter_args(%x = %a, %y = %b) -> (!vector, !vector) {
    %next = arith.subf %a, %x : !vector
    scf.yield %y, %next : !vector, !vector
  }
  return %r#0, %r#1 : !vector, !vector
}

func.func @mark_even(%a: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xindex>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> tensor<?xindex> {
    %odd = arith.index_cast %i : index to i1
    %y = scf.if %odd -> tensor<?xindex> {
      scf.yield %x : tensor<?xindex>
    } else {
      %marked = tensor.insert %i into %x[%i] : tensor<?xindex>
      scf.yield %marked : tensor<?xindex>
    }
    scf.yield %y : tensor<?xindex>
  }
  return %r : tensor<?xindex>
}

func.func @grow(%a: !vector, %limit: index) -> (!vector, i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%count = %zero, %x = %a) : (i32, !vector) -> (!vector, i32) {
    %n = tensor.dim %x, %c0 : !vector
    %more = arith.cmpi ult, %n, %limit : index
    scf.condition(%more) %x, %count : !vector, i32
  } do {
  ^bb0(%x: !vector, %count: i32):
    %twice = tensor.concat dim(0) %x, %x : (!vector, !vector) -> !vector
    %next = arith.addi %count, %one : i32
    scf.yield %next, %twice : i32, !vector
  }
  return %r#0, %r#1 : !vector, i32
}

func.func @choose(%which: index, %flag: i1, %a: !vector, %b: !vector) -> !vector {
  %r = scf.index_switch %which -> !vector
  case -1 {
    scf.yield %b : !vector
  }
  case 4 {
    %picked = arith.select %flag, %a, %b : !vector
    scf.yield %picked : !vector
  }
  default {
    %negated = arith.negf %a : !vector
    scf.yield %negated : !vector
  }
  return %r : !vector
}

// The cycle of ^add and ^negate has two entries, and ^done comes before its dominator.
func.func @irreducible(%a: !vector, %n: i32, %start: i1) -> !vector {
  %one = arith.constant 1 : i32
  cf.cond_br %start, ^add(%a, %n : !vector, i32), ^negate(%a, %n : !vector, i32)
^done:
  return %sum : !vector
^add(%x: !vector, %i: i32):
  %sum = arith.addf %x, %a : !vector
  %left = arith.subi %i, %one : i32
  cf.switch %i : i32, [default: ^negate(%sum, %left : !vector, i32), 0: ^done]
^negate(%y: !vector, %j: i32):
  %negated = arith.negf %y : !vector
  cf.br ^add(%negated, %j : !vector, i32)
^unreachable:
  cf.br ^done
}

func.func @power(%a: !vector, %n: i64) -> !vector {
  %one = arith.constant 1 : i64
  %last = arith.cmpi eq, %n, %one : i64
  %r = scf.execute_region -> !vector {
    cf.cond_br %last, ^base, ^step
  ^base:
    scf.yield %a : !vector
  ^step:
    %fewer = arith.subi %n, %one : i64
    %rest = func.call @power(%a, %fewer) : (!vector, i64) -> !vector
    %product = arith.mulf %rest, %a : !vector
    scf.yield %product : !vector
  }
  return %r : !vector
}

func.func @scalar_loop(%a: !vector, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %natural = arith.cmpi sge, %n, %c0 : index
  cf.assert %natural, "the count is negative"
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
    %v = tensor.extract %a[%i] : !vector
    %next = arith.addf %sum, %v : f32
    scf.yield %next : f32
  }
  return %r : f32
}
