@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(8) var<uniform> side: u32;
var<workgroup> tile: array<array<f32, BLOCK_X + 1>, BLOCK_Y>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn transpose(@builtin(local_invocation_id) t: vec3u, @builtin(workgroup_id) block: vec3u) {
  let corner = block.xy * BLOCK_X;
  tile[t.y][t.x] = x[(corner.y + t.y) * side + corner.x + t.x];
  workgroupBarrier();
  y[(corner.x + t.y) * side + corner.y + t.x] = tile[t.x][t.y];
}
