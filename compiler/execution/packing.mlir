!matrix = tensor<?x?xf32>
!tiles = tensor<?x?x?x?xf32>

func.func @pack(%x: !matrix, %out: !tiles, %m: index, %n: index) -> !tiles {
  %y = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [%m, %n] into %out : !matrix -> !tiles
  return %y : !tiles
}

func.func @pack_padded(%x: !matrix, %out: !tiles, %m: index, %n: index, %pad: f32) -> !tiles {
  %y = linalg.pack %x padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [%n, %m] into %out : !matrix -> !tiles
  return %y : !tiles
}

func.func @unpack(%x: !tiles, %out: !matrix, %m: index, %n: index) -> !matrix {
  %y = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%n, %m]
      into %out : !tiles -> !matrix
  return %y : !matrix
}

// The permutation is not its own inverse, and one dimension is not tiled.
func.func @round_trip(%x: tensor<5x3x8xi8>) -> (tensor<3x2x3x4x2xi8>, tensor<5x3x8xi8>) {
  %pad = arith.constant -1 : i8
  %tiles = tensor.empty() : tensor<3x2x3x4x2xi8>
  %y = linalg.pack %x padding_value(%pad : i8) outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0]
      inner_tiles = [4, 2] into %tiles : tensor<5x3x8xi8> -> tensor<3x2x3x4x2xi8>
  %plain = tensor.empty() : tensor<5x3x8xi8>
  %z = linalg.unpack %y outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [4, 2]
      into %plain : tensor<3x2x3x4x2xi8> -> tensor<5x3x8xi8>
  return %y, %z : tensor<3x2x3x4x2xi8>, tensor<5x3x8xi8>
}

func.func @tiled_matmul(%a: tensor<7x9xf32>, %b: tensor<9x5xf32>) -> tensor<7x5xf32> {
  %zero = arith.constant 0.0 : f32
  %a0 = tensor.empty() : tensor<2x5x4x2xf32>
  %left = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 2]
      into %a0 : tensor<7x9xf32> -> tensor<2x5x4x2xf32>
  %b0 = tensor.empty() : tensor<2x5x4x2xf32>
  %right = linalg.pack %b padding_value(%zero : f32) outer_dims_perm = [1, 0]
      inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %b0 : tensor<9x5xf32> -> tensor<2x5x4x2xf32>
  %c0 = arith.constant dense<0.0> : tensor<2x2x4x4xf32>
  %c = linalg.mmt4d ins(%left, %right : tensor<2x5x4x2xf32>, tensor<2x5x4x2xf32>)
      outs(%c0 : tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32>
  %out = tensor.empty() : tensor<7x5xf32>
  %y = linalg.unpack %c inner_dims_pos = [0, 1] inner_tiles = [4, 4]
      into %out : tensor<2x2x4x4xf32> -> tensor<7x5xf32>
  return %y : tensor<7x5xf32>
}
