#id = affine_map<(b, s, d) -> (b, s, d)>
#row = affine_map<(b, s, d) -> (b, s)>

func.func private @dense(%x: tensor<?x?xf32>, %w: tensor<?x?xf32>, %bias: tensor<?xf32>)
    -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %w, %c1 : tensor<?x?xf32>
  %e = tensor.empty(%m, %n) : tensor<?x?xf32>
  %init = linalg.broadcast ins(%bias : tensor<?xf32>) outs(%e : tensor<?x?xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %w : tensor<?x?xf32>, tensor<?x?xf32>)
                     outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @mlp(%x: tensor<?x?xf32>, %w1: tensor<?x?xf32>, %b1: tensor<?xf32>,
               %w2: tensor<?x?xf32>, %b2: tensor<?xf32>) -> tensor<?x?xf32> {
  %zero = arith.constant 0.0 : f32
  %h = call @dense(%x, %w1, %b1)
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %relu = linalg.map ins(%h : tensor<?x?xf32>) outs(%h : tensor<?x?xf32>) (%v: f32, %old: f32) {
    %r = arith.maximumf %v, %zero : f32
    linalg.yield %r : f32
  }
  %y = call @dense(%relu, %w2, %b2)
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Batch, 7 tokens, 12 features. Attention has 3 heads of 4 features.
!tokens = tensor<?x7x12xf32>
!heads = tensor<?x7x4xf32>
!scores = tensor<?x7x7xf32>
!weights = tensor<12x12xf32>

func.func private @mean(%x: !tokens) -> !tokens {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %count = arith.constant 12.0 : f32
  %b = tensor.dim %x, %c0 : !tokens
  %init = tensor.splat %zero[%b] : tensor<?x7xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : !tokens) outs(%init : tensor<?x7xf32>)
      dimensions = [2]
  %mean = linalg.generic {indexing_maps = [#row, #id],
                          iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%sum : tensor<?x7xf32>) outs(%x : !tokens) {
  ^bb0(%s: f32, %old: f32):
    %m = arith.divf %s, %count : f32
    linalg.yield %m : f32
  } -> !tokens
  return %mean : !tokens
}

func.func private @normalise(%x: !tokens) -> !tokens {
  %c0 = arith.constant 0 : index
  %small = arith.constant 1.0e-5 : f32
  %b = tensor.dim %x, %c0 : !tokens
  %mean = call @mean(%x) : (!tokens) -> !tokens
  %centred = arith.subf %x, %mean : !tokens
  %squares = arith.mulf %centred, %centred : !tokens
  %variance = call @mean(%squares) : (!tokens) -> !tokens
  %epsilon = tensor.splat %small[%b] : !tokens
  %padded = arith.addf %variance, %epsilon : !tokens
  %scale = math.rsqrt %padded : !tokens
  %y = arith.mulf %centred, %scale : !tokens
  return %y : !tokens
}

func.func private @project(%x: !tokens, %w: !weights) -> !tokens {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%x : !tokens) -> !tokens
  %y = linalg.contract indexing_maps = [affine_map<(b, s, n, k) -> (b, s, k)>,
                                        affine_map<(b, s, n, k) -> (k, n)>,
                                        affine_map<(b, s, n, k) -> (b, s, n)>]
      ins(%x, %w : !tokens, !weights) outs(%init : !tokens) -> !tokens
  return %y : !tokens
}

func.func private @split(%x: !tokens, %w: !weights) -> !heads {
  %c0 = arith.constant 0 : index
  %b = tensor.dim %x, %c0 : !tokens
  %y = call @project(%x, %w) : (!tokens, !weights) -> !tokens
  %wide = tensor.expand_shape %y [[0], [1], [2, 3]] output_shape [%b, 7, 3, 4]
      : !tokens into tensor<?x7x3x4xf32>
  %e = tensor.empty(%b) : tensor<?x3x7x4xf32>
  %t = linalg.transpose ins(%wide : tensor<?x7x3x4xf32>) outs(%e : tensor<?x3x7x4xf32>)
      permutation = [0, 2, 1, 3]
  %heads = tensor.collapse_shape %t [[0, 1], [2], [3]] : tensor<?x3x7x4xf32> into !heads
  return %heads : !heads
}

func.func @transformer(%x: !tokens, %wq: !weights, %wk: !weights, %wv: !weights, %wo: !weights,
                       %up: !weights, %down: !weights) -> !tokens {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %b = tensor.dim %x, %c0 : !tokens
  %n = call @normalise(%x) : (!tokens) -> !tokens
  %q = call @split(%n, %wq) : (!tokens, !weights) -> !heads
  %k = call @split(%n, %wk) : (!tokens, !weights) -> !heads
  %v = call @split(%n, %wv) : (!tokens, !weights) -> !heads
  %h = tensor.dim %q, %c0 : !heads

  %ke = tensor.empty(%h) : tensor<?x4x7xf32>
  %kt = linalg.transpose ins(%k : !heads) outs(%ke : tensor<?x4x7xf32>) permutation = [0, 2, 1]
  %s0 = tensor.splat %zero[%h] : !scores
  %s = linalg.batch_matmul ins(%q, %kt : !heads, tensor<?x4x7xf32>) outs(%s0 : !scores) -> !scores
  %scale = tensor.splat %half[%h] : !scores
  %scaled = arith.mulf %s, %scale : !scores
  %p = linalg.softmax dimension(2) ins(%scaled : !scores) outs(%s0 : !scores) -> !scores
  %a0 = tensor.splat %zero[%h] : !heads
  %a = linalg.batch_matmul ins(%p, %v : !scores, !heads) outs(%a0 : !heads) -> !heads

  %wide = tensor.expand_shape %a [[0, 1], [2], [3]] output_shape [%b, 3, 7, 4]
      : !heads into tensor<?x3x7x4xf32>
  %te = tensor.empty(%b) : tensor<?x7x3x4xf32>
  %t = linalg.transpose ins(%wide : tensor<?x3x7x4xf32>) outs(%te : tensor<?x7x3x4xf32>)
      permutation = [0, 2, 1, 3]
  %merged = tensor.collapse_shape %t [[0], [1], [2, 3]] : tensor<?x7x3x4xf32> into !tokens
  %o = call @project(%merged, %wo) : (!tokens, !weights) -> !tokens
  %x1 = arith.addf %x, %o : !tokens

  %n1 = call @normalise(%x1) : (!tokens) -> !tokens
  %u = call @project(%n1, %up) : (!tokens, !weights) -> !tokens
  %g = math.tanh %u : !tokens
  %d = call @project(%g, %down) : (!tokens, !weights) -> !tokens
  %y = arith.addf %x1, %d : !tokens
  return %y : !tokens
}
