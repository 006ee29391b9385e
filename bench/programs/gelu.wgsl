@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(8) var<uniform> count: u32;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn gelu(@builtin(global_invocation_id) at: vec3u, @builtin(num_workgroups) blocks: vec3u) {
  let i = at.y * blocks.x * BLOCK_X + at.x;
  if i >= count { return; }
  let v = 1.5 * x[i] + 0.25;
  y[i] = v / (1.0 + exp(-1.5957691 * (v + 0.044715 * v * v * v)));
}
