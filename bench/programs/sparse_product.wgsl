@group(0) @binding(0) var<storage, read> starts: array<u32>;
@group(0) @binding(1) var<storage, read> columns: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<f32>;
@group(0) @binding(3) var<storage, read> x: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;
@group(0) @binding(8) var<uniform> rows: u32;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn sparse_product(@builtin(global_invocation_id) at: vec3u) {
  if at.x >= rows { return; }
  let end = starts[at.x + 1];
  var sum = 0.0;
  for (var i = starts[at.x]; i < end; i++) { sum += values[i] * x[columns[i]]; }
  y[at.x] = sum;
}
