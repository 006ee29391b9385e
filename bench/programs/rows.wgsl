struct Size { rows: u32, columns: u32 }
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(0) var<storage, read> first: array<u32>;
@group(0) @binding(1) var<storage, read> second: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
@group(0) @binding(8) var<uniform> size: Size;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn softmax_row(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= size.rows { return; }
  let row = at.x * size.columns;
  var top = -1e30;
  for (var i = 0u; i < size.columns; i++) { top = max(top, x[row + i]); }
  var sum = 0.0;
  for (var i = 0u; i < size.columns; i++) {
    let power = exp(x[row + i] - top);
    y[row + i] = power;
    sum += power;
  }
  for (var i = 0u; i < size.columns; i++) { y[row + i] /= sum; }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn norm_row(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= size.rows { return; }
  let row = at.x * size.columns;
  var sum = 0.0;
  for (var i = 0u; i < size.columns; i++) { sum += x[row + i]; }
  let mean = sum / f32(size.columns);
  var squares = 0.0;
  for (var i = 0u; i < size.columns; i++) {
    let centred = x[row + i] - mean;
    squares += centred * centred;
  }
  let scale = inverseSqrt(squares / f32(size.columns) + 1e-5);
  for (var i = 0u; i < size.columns; i++) { y[row + i] = (x[row + i] - mean) * scale; }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn scan_row(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= size.rows { return; }
  let row = at.x * size.columns;
  var sum = 0.0;
  for (var i = 0u; i < size.columns; i++) {
    sum += x[row + i];
    y[row + i] = sum;
  }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn embed_row(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= size.rows { return; }
  let entry = first[at.x] * size.columns;
  for (var i = 0u; i < size.columns; i++) { out[at.x * size.columns + i] = second[entry + i]; }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn hamming_row(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= size.rows { return; }
  var sum = 0u;
  for (var i = 0u; i < size.columns; i++) { sum += countOneBits(first[at.x * size.columns + i] ^ second[i]); }
  out[at.x] = sum;
}
