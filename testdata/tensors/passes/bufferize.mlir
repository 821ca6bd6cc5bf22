// clave: opt --one-shot-bufferize=bufferize-function-boundaries

// The parameter is copied once. The second insertion is in place.
func.func @twice(%tensor: tensor<4xf32>, %value: f32, %i: index, %j: index) -> tensor<4xf32> {
  %first = tensor.insert %value into %tensor[%i] : tensor<4xf32>
  %second = tensor.insert %value into %first[%j] : tensor<4xf32>
  return %second : tensor<4xf32>
}

// The old value is read later, so the insertion works on a copy.
func.func @read_later(%value: f32, %i: index) -> (f32, tensor<4xf32>) {
  %old = tensor.splat %value : tensor<4xf32>
  %new = tensor.insert %value into %old[%i] : tensor<4xf32>
  %element = tensor.extract %old[%i] : tensor<4xf32>
  return %element, %new : f32, tensor<4xf32>
}
