!vector = tensor<?xf16>
!matrix = tensor<?x?xf16>
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @rows(%x: !matrix, %start: !vector) -> !vector {
  %y = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%start : !vector) dimensions = [1]
  return %y : !vector
}

func.func @columns(%x: !matrix, %start: !vector) -> !vector {
  %y = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%start : !vector) dimensions = [0]
  return %y : !vector
}

func.func @product(%x: !vector, %start: tensor<f16>) -> tensor<f16> {
  %y = linalg.reduce { arith.mulf } ins(%x : !vector) outs(%start : tensor<f16>) dimensions = [0]
  return %y : tensor<f16>
}

func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> (!matrix, !matrix) {
  %y = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %y, %c : !matrix, !matrix
}

func.func @convolve(%x: !vector, %w: !vector, %start: !vector) -> !vector {
  %y = linalg.conv_1d ins(%x, %w : !vector, !vector) outs(%start : !vector) -> !vector
  return %y : !vector
}

func.func @softmax(%x: !matrix) -> !matrix {
  %y = linalg.softmax dimension(1) ins(%x : !matrix) outs(%x : !matrix) -> !matrix
  return %y : !matrix
}

// A GPU runs this one in order, as the host does.
func.func @masked(%x: !matrix, %start: !vector) -> (!vector, !vector) {
  %zero = arith.constant 0.0 : f16
  %y:2 = linalg.generic {indexing_maps = [#each, #row, #row],
                         iterator_types = ["parallel", "reduction"]}
      ins(%x : !matrix) outs(%start, %start : !vector, !vector) {
  ^body(%v: f16, %rest: f16, %most: f16):
    %positive = arith.cmpf ogt, %v, %zero : f16
    %less = arith.subf %rest, %v : f16
    %next = arith.select %positive, %less, %rest : f16
    %larger = arith.maximumf %most, %v : f16
    linalg.yield %next, %larger : f16, f16
  } -> (!vector, !vector)
  return %y#0, %y#1 : !vector, !vector
}

// Each partial total is a result.
func.func @running(%x: !matrix, %start: !vector) -> !matrix {
  %y:2 = linalg.generic {indexing_maps = [#each, #row, #each],
                         iterator_types = ["parallel", "reduction"]}
      ins(%x : !matrix) outs(%start, %x : !vector, !matrix) {
  ^body(%v: f16, %sum: f16, %old: f16):
    %next = arith.addf %sum, %v : f16
    linalg.yield %next, %next : f16, f16
  } -> (!vector, !matrix)
  return %y#1 : !matrix
}
