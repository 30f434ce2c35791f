// Corners where upstream's lowerings are wrong, or where a fault must stop a kernel.

func.func @clamp(%x: tensor<?xf32>, %low: tensor<?xf32>, %high: tensor<?xf32>) -> tensor<?xf32> {
  %r = math.clampf %x to [%low, %high] : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @wide_switch(%x: tensor<?xindex>) -> tensor<?xindex> {
  %r = linalg.map ins(%x : tensor<?xindex>) outs(%x : tensor<?xindex>) (%v: index, %out: index) {
    %s = scf.index_switch %v -> index
    case 1 {
      %a = arith.constant 10 : index
      scf.yield %a : index
    }
    case 4294967296 {
      %a = arith.constant 20 : index
      scf.yield %a : index
    }
    default {
      scf.yield %v : index
    }
    linalg.yield %s : index
  }
  return %r : tensor<?xindex>
}

func.func @on_index(%a: index, %base: f32, %power: index) -> (index, i1, index, f32) {
  %sum, %carry = arith.addui_extended %a, %a : index, i1
  %low, %high = arith.mului_extended %a, %a : index
  %r = math.fpowi %base, %power : f32, index
  return %sum, %carry, %high, %r : index, i1, index, f32
}

func.func @search(%x: tensor<?xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %v = tensor.extract %x[%i] : tensor<?xi32>
    %differs = arith.cmpi ne, %v, %key : i32
    scf.condition(%differs) %i : index
  } do {
  ^body(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}

func.func @unused_assertions(%x: tensor<?xi1>, %y: tensor<?xi1>) -> tensor<?xi1> {
  %r = linalg.map ins(%x, %y : tensor<?xi1>, tensor<?xi1>) outs(%x : tensor<?xi1>)
      (%a: i1, %b: i1, %out: i1) {
    cf.assert %a, "x is false"
    cf.assert %b, "y is false"
    linalg.yield %a : i1
  }
  return %x : tensor<?xi1>
}

func.func @kernel_loop(%from: i8, %to: i8, %step: i8, %start: i32) -> i32 {
  %r = scf.for %i = %from to %to step %step iter_args(%sum = %start) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %next = arith.addi %sum, %wide : i32
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @host_loop(%from: i8, %to: i8, %step: i8, %start: tensor<i32>) -> tensor<i32> {
  %r = scf.for %i = %from to %to step %step iter_args(%sum = %start) -> tensor<i32> : i8 {
    %wide = arith.extsi %i : i8 to i32
    %term = tensor.from_elements %wide : tensor<i32>
    %next = arith.addi %sum, %term : tensor<i32>
    scf.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}

func.func @spread_sums(%x: tensor<?x?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i * 2)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x?xf32>) outs(%out : tensor<?xf32>) {
  ^body(%a: f32, %sum: f32):
    %next = arith.addf %a, %sum : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @even_neighbour(%x: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i - i mod 2)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x : tensor<?xf32>) outs(%out : tensor<?xf32>) {
  ^body(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @constant_element(%i: index) -> f32 {
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  %r = tensor.extract %ones[%i] : tensor<2xf32>
  return %r : f32
}

func.func @divide(%a: i32, %b: i32) -> i32 {
  %r = arith.divsi %a, %b : i32
  return %r : i32
}

func.func @gather(%x: tensor<2xf32>) -> tensor<4xf32> {
  %t = irf.start %x dimension 0 : tensor<2xf32> -> !irf.token<all_gather, tensor<4xf32>>
  irf.watch "pair.first", %x : tensor<2xf32>
  %r = irf.done %t : !irf.token<all_gather, tensor<4xf32>>
  irf.watch "pair.second", %r : tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @power(%base: tensor<?xi32>, %exponent: tensor<?xi32>) -> tensor<?xi32> {
  %y = math.ipowi %base, %exponent : tensor<?xi32>
  return %y : tensor<?xi32>
}

func.func @power_of_zero(%exponent: index) -> index {
  %zero = arith.constant 0 : index
  %y = math.ipowi %zero, %exponent : index
  return %y : index
}

func.func @constant_power() -> i8 {
  %zero = arith.constant 0 : i8
  %exponent = arith.constant -3 : i8
  %y = math.ipowi %zero, %exponent : i8
  return %y : i8
}
