#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#by_row = {indexing_maps = [#both, #row], iterator_types = ["parallel", "reduction"]}
!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>
!cube = tensor<?x?x?xi32>

func.func @sums(%x: !matrix) -> (!vector, !vector, tensor<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %five = arith.constant 5.0 : f32
  %m = tensor.dim %x, %c0 : !matrix
  %n = tensor.dim %x, %c1 : !matrix
  %r0 = tensor.splat %five[%m] : !vector
  %s0 = tensor.splat %five[%n] : !vector
  %a0 = arith.constant dense<5.0> : tensor<f32>
  %rows = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%r0 : !vector) dimensions = [1]
  %columns = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%s0 : !vector) dimensions = [0]
  %all = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%a0 : tensor<f32>) dimensions = [0, 1]
  return %rows, %columns, %all : !vector, !vector, tensor<f32>
}

func.func @cube(%x: !cube, %a: tensor<?xi32>, %b: tensor<?xi32>, %c: tensor<?xi32>,
                %ac: tensor<?x?xi32>)
    -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x?xi32>) {
  %0 = linalg.reduce { arith.addi } ins(%x : !cube) outs(%a : tensor<?xi32>) dimensions = [1, 2]
  %1 = linalg.reduce { arith.addi } ins(%x : !cube) outs(%b : tensor<?xi32>) dimensions = [0, 2]
  %2 = linalg.reduce { arith.addi } ins(%x : !cube) outs(%c : tensor<?xi32>) dimensions = [0, 1]
  %3 = linalg.reduce { arith.addi } ins(%x : !cube) outs(%ac : tensor<?x?xi32>) dimensions = [1]
  return %0, %1, %2, %3 : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?x?xi32>
}

func.func @fixed(%x: tensor<3x8200xi8>, %unit: tensor<5x1xi8>)
    -> (tensor<3xi8>, tensor<8200xi8>, tensor<5xi8>) {
  %r0 = arith.constant dense<1> : tensor<3xi8>
  %s0 = arith.constant dense<1> : tensor<8200xi8>
  %u0 = arith.constant dense<1> : tensor<5xi8>
  %r = linalg.reduce { arith.addi } ins(%x : tensor<3x8200xi8>) outs(%r0 : tensor<3xi8>)
      dimensions = [1]
  %s = linalg.reduce { arith.maxsi } ins(%x : tensor<3x8200xi8>) outs(%s0 : tensor<8200xi8>)
      dimensions = [0]
  %u = linalg.reduce { arith.addi } ins(%unit : tensor<5x1xi8>) outs(%u0 : tensor<5xi8>)
      dimensions = [1]
  return %r, %s, %u : tensor<3xi8>, tensor<8200xi8>, tensor<5xi8>
}

// One kernel on a GPU: sqrt(start + sum of x * w) + bias + the row's number.
func.func @fused(%x: tensor<?x?xf16>, %w: !vector, %bias: !vector, %start: f32) -> !vector {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf16>
  %wide = arith.extf %x : tensor<?x?xf16> to !matrix
  %init = tensor.splat %start[%m] : !vector
  %dot = linalg.matvec ins(%wide, %w : !matrix, !vector) outs(%init : !vector) -> !vector
  %root = math.sqrt %dot : !vector
  %numbers = tensor.generate %m {
  ^bb0(%i: index):
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : !vector
  %shifted = arith.addf %root, %bias : !vector
  %y = arith.addf %shifted, %numbers : !vector
  return %y : !vector
}

// The consumer transposes, and the initial value is an argument.
func.func @transposed(%x: !cube, %init: tensor<?x?xi32>, %like: tensor<?x?xi32>)
    -> tensor<?x?xi32> {
  %max = linalg.reduce { arith.maxsi } ins(%x : !cube) outs(%init : tensor<?x?xi32>)
      dimensions = [1]
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, #both],
                       iterator_types = ["parallel", "parallel"]}
      ins(%max : tensor<?x?xi32>) outs(%like : tensor<?x?xi32>) {
  ^bb0(%v: i32, %old: i32):
    %j = linalg.index 1 : index
    %column = arith.index_cast %j : index to i32
    %r = arith.subi %v, %column : i32
    linalg.yield %r : i32
  } -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// Two results with one consumer, and a payload that sees both loops.
func.func @moments(%x: tensor<?x?xindex>) -> tensor<index> {
  %zero = arith.constant dense<0> : tensor<index>
  %r:2 = linalg.generic {
      indexing_maps = [#both, affine_map<(i, j) -> ()>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<?x?xindex>) outs(%zero, %zero : tensor<index>, tensor<index>) {
  ^bb0(%v: index, %down: index, %across: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %vi = arith.muli %v, %i : index
    %vj = arith.muli %v, %j : index
    %0 = arith.addi %down, %vi : index
    %1 = arith.addi %vj, %across : index
    linalg.yield %0, %1 : index, index
  } -> (tensor<index>, tensor<index>)
  %y = arith.subi %r#0, %r#1 : tensor<index>
  return %y : tensor<index>
}

func.func @lookup(%at: tensor<?x?xindex>, %table: tensor<?xi32>, %init: tensor<?xi32>)
    -> tensor<?xi32> {
  %r = linalg.generic #by_row ins(%at : tensor<?x?xindex>) outs(%init : tensor<?xi32>) {
  ^bb0(%i: index, %sum: i32):
    %c1000 = arith.constant 1000 : i32
    %v = tensor.extract %table[%i] : tensor<?xi32>
    %small = arith.cmpi slt, %v, %c1000 : i32
    cf.assert %small, "an entry is too large"
    %share = arith.divsi %c1000, %v : i32
    %next = arith.addi %sum, %share : i32
    linalg.yield %next : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// Subtraction has only one order.
func.func @alternating(%x: !matrix, %init: !vector) -> !vector {
  %r = linalg.generic #by_row ins(%x : !matrix) outs(%init : !vector) {
  ^bb0(%v: f32, %old: f32):
    %next = arith.subf %v, %old : f32
    linalg.yield %next : f32
  } -> !vector
  return %r : !vector
}
