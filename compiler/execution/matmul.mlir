!m = tensor<?x?xf32>
!cube = tensor<?x?x?xf32>
!image = tensor<?x?x?x?xf32>
!words = tensor<?x?xi32>
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#out = affine_map<(m, n, k) -> (m, n)>
#lhsT = affine_map<(m, n, k) -> (k, m)>
#rhsT = affine_map<(m, n, k) -> (n, k)>
#outT = affine_map<(m, n, k) -> (n, m)>

func.func @plain(%a: !m, %b: !m, %c: !m) -> !m {
  %y = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  return %y : !m
}

func.func @transposed(%a: !m, %at: !m, %b: !m, %bt: !m, %c: !m, %ct: !m) -> (!m, !m, !m) {
  %x = linalg.matmul indexing_maps = [#lhsT, #rhs, #out] ins(%at, %b : !m, !m) outs(%c : !m) -> !m
  %y = linalg.matmul indexing_maps = [#lhs, #rhsT, #out] ins(%a, %bt : !m, !m) outs(%c : !m) -> !m
  %z = linalg.contract indexing_maps = [#lhs, #rhs, #outT] ins(%a, %b : !m, !m) outs(%ct : !m) -> !m
  return %x, %y, %z : !m, !m, !m
}

func.func @batch(%a: !cube, %b: !cube, %c: !cube) -> !cube {
  %y = linalg.batch_matmul ins(%a, %b : !cube, !cube) outs(%c : !cube) -> !cube
  return %y : !cube
}

// A dense layer as ONNX's importer writes it: the weights are broadcast over the batch.
func.func @layer(%x: tensor<3x29x20xf32>, %w: tensor<20x70xf32>, %bias: tensor<70xf32>)
    -> tensor<3x29x70xf32> {
  %zero = arith.constant dense<0.0> : tensor<3x29x70xf32>
  %room = tensor.empty() : tensor<3x20x70xf32>
  %ws = linalg.broadcast ins(%w : tensor<20x70xf32>) outs(%room : tensor<3x20x70xf32>) dimensions = [0]
  %sum = linalg.batch_matmul ins(%x, %ws : tensor<3x29x20xf32>, tensor<3x20x70xf32>)
      outs(%zero : tensor<3x29x70xf32>) -> tensor<3x29x70xf32>
  %out = tensor.empty() : tensor<3x29x70xf32>
  %biases = linalg.broadcast ins(%bias : tensor<70xf32>) outs(%out : tensor<3x29x70xf32>)
      dimensions = [0, 1]
  %shifted = arith.addf %sum, %biases : tensor<3x29x70xf32>
  %y = arith.maximumf %shifted, %zero : tensor<3x29x70xf32>
  return %y : tensor<3x29x70xf32>
}

func.func @convolution(%x: !image, %w: !image, %c: !image) -> !image {
  %y = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%x, %w : !image, !image) outs(%c : !image) -> !image
  return %y : !image
}

func.func @doubles(%a: tensor<?x?xf64>, %b: tensor<?x?xf64>, %c: tensor<?x?xf64>)
    -> tensor<?x?xf64> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xf64>, tensor<?x?xf64>) outs(%c : tensor<?x?xf64>)
      -> tensor<?x?xf64>
  return %y : tensor<?x?xf64>
}

func.func @halves(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf16>)
    -> tensor<?x?xf16> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf16>)
      -> tensor<?x?xf16>
  return %y : tensor<?x?xf16>
}

func.func @bytes(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi8>) -> tensor<?x?xi8> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi8>)
      -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// Each factor is computed, and the first can fault.
func.func @computed(%at: !words, %table: tensor<?xi32>, %b: !words, %c: !words) -> !words {
  %y = linalg.generic {indexing_maps = [#lhs, #rhs, #out],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%at, %b : !words, !words) outs(%c : !words) {
  ^bb0(%where: i32, %right: i32, %sum: i32):
    %position = arith.index_cast %where : i32 to index
    %left = tensor.extract %table[%position] : tensor<?xi32>
    %term = linalg.index 2 : index
    %offset = arith.index_cast %term : index to i32
    %shifted = arith.addi %right, %offset : i32
    %product = arith.muli %left, %shifted : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> !words
  return %y : !words
}

func.func @asserted(%a: !words, %b: !words, %c: !words) -> !words {
  %y = linalg.generic {indexing_maps = [#lhs, #rhs, #out],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : !words, !words) outs(%c : !words) {
  ^bb0(%left: i32, %right: i32, %sum: i32):
    %differ = arith.cmpi ne, %left, %right : i32
    cf.assert %differ, "equal factors"
    %product = arith.muli %left, %right : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> !words
  return %y : !words
}
