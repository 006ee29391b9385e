@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(8) var<uniform> side: u32;
var<workgroup> a_tile: array<array<f32, BLOCK_X>, BLOCK_Y>;
var<workgroup> b_tile: array<array<f32, BLOCK_X>, BLOCK_Y>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn matmul(@builtin(local_invocation_id) t: vec3u, @builtin(global_invocation_id) at: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < side; start += BLOCK_X) {
    a_tile[t.y][t.x] = a[at.y * side + start + t.x];
    b_tile[t.y][t.x] = b[(start + t.y) * side + at.x];
    workgroupBarrier();
    for (var i = 0u; i < BLOCK_X; i++) { sum += a_tile[t.y][i] * b_tile[i][t.x]; }
    workgroupBarrier();
  }
  c[at.y * side + at.x] = sum;
}
