!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>

func.func @reductions(%x: !matrix) -> (!vector, !vector, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %low = arith.constant -2.0 : f32
  %m = tensor.dim %x, %c0 : !matrix
  %n = tensor.dim %x, %c1 : !matrix
  %r0 = tensor.splat %zero[%m] : !vector
  %s0 = tensor.splat %zero[%n] : !vector
  %a0 = tensor.from_elements %low : tensor<f32>
  %rows = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%r0 : !vector) dimensions = [1]
  %columns = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%s0 : !vector) dimensions = [0]
  %all = linalg.reduce { arith.maximumf } ins(%x : !matrix) outs(%a0 : tensor<f32>)
      dimensions = [0, 1]
  %max = tensor.extract %all[] : tensor<f32>
  return %rows, %columns, %max : !vector, !vector, f32
}

func.func @argmax(%x: tensor<3x?xi32>) -> tensor<3xindex> {
  %best0 = arith.constant dense<-1> : tensor<3xi32>
  %at0 = arith.constant dense<0> : tensor<3xindex>
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x?xi32>) outs(%best0, %at0 : tensor<3xi32>, tensor<3xindex>) {
  ^bb0(%v: i32, %best: i32, %at: index):
    %better = arith.cmpi sgt, %v, %best : i32
    %j = linalg.index 1 : index
    %new:2 = scf.if %better -> (i32, index) {
      scf.yield %v, %j : i32, index
    } else {
      scf.yield %best, %at : i32, index
    }
    linalg.yield %new#0, %new#1 : i32, index
  } -> (tensor<3xi32>, tensor<3xindex>)
  return %r#1 : tensor<3xindex>
}

func.func @convolve(%x: tensor<?x?x9x3xf32>, %w: tensor<3x2x3x5xf32>, %init: tensor<?x4x4x5xf32>)
    -> tensor<?x4x4x5xf32> {
  %y = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%x, %w : tensor<?x?x9x3xf32>, tensor<3x2x3x5xf32>)
      outs(%init : tensor<?x4x4x5xf32>) -> tensor<?x4x4x5xf32>
  return %y : tensor<?x4x4x5xf32>
}

func.func @pool(%x: tensor<1x4x6x2xf32>) -> tensor<1x2x3x2xf32> {
  %window = tensor.empty() : tensor<2x2xf32>
  %init = arith.constant dense<-2.0> : tensor<1x2x3x2xf32>
  %y = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%x, %window : tensor<1x4x6x2xf32>, tensor<2x2xf32>)
      outs(%init : tensor<1x2x3x2xf32>) -> tensor<1x2x3x2xf32>
  return %y : tensor<1x2x3x2xf32>
}

func.func @mixed_matmul(%a: tensor<5x37xf16>, %b: tensor<37x300xf16>) -> tensor<5x300xf32> {
  %init = arith.constant dense<0.0> : tensor<5x300xf32>
  %y = linalg.matmul ins(%a, %b : tensor<5x37xf16>, tensor<37x300xf16>)
                     outs(%init : tensor<5x300xf32>) -> tensor<5x300xf32>
  return %y : tensor<5x300xf32>
}

func.func @transposed_indices(%m: index, %n: index) -> (tensor<?x?xindex>, index) {
  %c1000 = arith.constant 1000 : index
  %g = tensor.generate %m, %n {
  ^bb0(%i: index, %j: index):
    %high = arith.muli %i, %c1000 : index
    %v = arith.addi %high, %j : index
    tensor.yield %v : index
  } : tensor<?x?xindex>
  %e = tensor.empty(%n, %m) : tensor<?x?xindex>
  %t = linalg.transpose ins(%g : tensor<?x?xindex>) outs(%e : tensor<?x?xindex>)
      permutation = [1, 0]
  %rank = tensor.rank %t : tensor<?x?xindex>
  return %t, %rank : tensor<?x?xindex>, index
}

func.func @gather(%table: !vector, %indices: tensor<5xindex>) -> tensor<5xf32> {
  %y = tensor.generate {
  ^bb0(%i: index):
    %at = tensor.extract %indices[%i] : tensor<5xindex>
    %v = tensor.extract %table[%at] : !vector
    tensor.yield %v : f32
  } : tensor<5xf32>
  return %y : tensor<5xf32>
}

func.func @slices(%x: !matrix, %row: index, %size: index) -> (!vector, !matrix, !matrix) {
  %s = tensor.extract_slice %x[%row, 1] [1, %size] [1, 2] : !matrix to !vector
  %y = tensor.insert_slice %s into %x[0, 0] [%size, 1] [1, 1] : !vector into !matrix
  return %s, %y, %x : !vector, !matrix, !matrix
}

func.func @pad_and_concat(%x: !matrix, %y: !matrix, %low: index) -> !matrix {
  %nine = arith.constant 9.0 : f32
  %both = tensor.concat dim(1) %x, %y, %x : (!matrix, !matrix, !matrix) -> !matrix
  %p = tensor.pad %both low[%low, 1] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : f32
  } : !matrix to !matrix
  return %p : !matrix
}

func.func @reshapes(%x: !vector, %shape: tensor<2xi32>) -> (!matrix, tensor<6xi32>) {
  %y = tensor.reshape %x(%shape) : (!vector, tensor<2xi32>) -> !matrix
  %six = tensor.cast %x : !vector to tensor<6xf32>
  %bits = tensor.bitcast %six : tensor<6xf32> to tensor<6xi32>
  return %y, %bits : !matrix, tensor<6xi32>
}

func.func @constants(%at: index, %v: i16) -> (tensor<3xi16>, tensor<3xi16>, tensor<3xi1>,
                                              tensor<2x2xi16>, tensor<2xf32>) {
  %c = arith.constant dense<[1, -2, 3]> : tensor<3xi16>
  %flags = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %blob = arith.constant dense_resource<weights> : tensor<2xf32>
  %old = tensor.extract %c[%at] : tensor<3xi16>
  %new = tensor.insert %v into %c[%at] : tensor<3xi16>
  %square = tensor.from_elements %old, %v, %v, %old : tensor<2x2xi16>
  return %new, %c, %flags, %square, %blob
      : tensor<3xi16>, tensor<3xi16>, tensor<3xi1>, tensor<2x2xi16>, tensor<2xf32>
}

{-# dialect_resources: { builtin: { weights: "0x040000000000803F00000040" } } #-}
