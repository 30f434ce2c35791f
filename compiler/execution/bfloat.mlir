!vector = tensor<?xbf16>
!matrix = tensor<?x?xbf16>

func.func @widen(%x: !vector) -> (tensor<?xf32>, tensor<?xf64>) {
  %single = arith.extf %x : !vector to tensor<?xf32>
  %double = arith.extf %x : !vector to tensor<?xf64>
  return %single, %double : tensor<?xf32>, tensor<?xf64>
}

func.func @from_f32(%x: tensor<?xf32>) -> !vector {
  %y = arith.truncf %x : tensor<?xf32> to !vector
  return %y : !vector
}

func.func @from_f64(%x: tensor<?xf64>) -> !vector {
  %y = arith.truncf %x : tensor<?xf64> to !vector
  return %y : !vector
}

func.func @integers(%x: tensor<?xi32>) -> (!vector, !vector, tensor<?xi64>) {
  %signed = arith.sitofp %x : tensor<?xi32> to !vector
  %unsigned = arith.uitofp %x : tensor<?xi32> to !vector
  %back = arith.fptosi %signed : !vector to tensor<?xi64>
  return %signed, %unsigned, %back : !vector, !vector, tensor<?xi64>
}

func.func @arithmetic(%a: !vector, %b: !vector) -> (!vector, !vector, !vector, tensor<?xi1>) {
  %product = arith.mulf %a, %b : !vector
  %sum = arith.addf %product, %a : !vector
  %quotient = arith.divf %a, %b : !vector
  %less = arith.cmpf olt, %a, %b : !vector
  %negated = arith.negf %a : !vector
  %chosen = arith.select %less, %negated, %b : tensor<?xi1>, !vector
  return %sum, %quotient, %chosen, %less : !vector, !vector, !vector, tensor<?xi1>
}

func.func @functions(%x: !vector) -> (!vector, !vector, !vector, !vector) {
  %exp = math.exp %x : !vector
  %cbrt = math.cbrt %x : !vector
  %sin, %cos = math.sincos %x : !vector
  return %exp, %cbrt, %sin, %cos : !vector, !vector, !vector, !vector
}

func.func @scalars(%x: bf16, %n: index) -> (bf16, bf16, i16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[0.5, 3.0]> : tensor<2xbf16>
  %three = tensor.extract %table[%c1] : tensor<2xbf16>
  %triple = arith.mulf %x, %three : bf16
  %grown = scf.for %i = %c0 to %n step %c1 iter_args(%total = %x) -> bf16 {
    %parity = arith.andi %i, %c1 : index
    %term = tensor.extract %table[%parity] : tensor<2xbf16>
    %next = arith.addf %total, %term : bf16
    scf.yield %next : bf16
  }
  %bits = arith.bitcast %x : bf16 to i16
  return %triple, %grown, %bits : bf16, bf16, i16
}

func.func @reduce(%x: !matrix, %rows: !vector, %columns: !vector) -> (!vector, !vector, !vector) {
  %across = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%rows : !vector) dimensions = [1]
  %down = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%columns : !vector) dimensions = [0]
  %most = linalg.reduce { arith.maximumf } ins(%x : !matrix) outs(%rows : !vector) dimensions = [1]
  return %across, %down, %most : !vector, !vector, !vector
}

func.func @matmul(%a: tensor<3x8192xbf16>, %b: tensor<8192x5xbf16>) -> tensor<3x5xbf16> {
  %zero = arith.constant dense<0.0> : tensor<3x5xbf16>
  %y = linalg.matmul ins(%a, %b : tensor<3x8192xbf16>, tensor<8192x5xbf16>)
      outs(%zero : tensor<3x5xbf16>) -> tensor<3x5xbf16>
  return %y : tensor<3x5xbf16>
}
