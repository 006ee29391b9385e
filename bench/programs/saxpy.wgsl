struct Scalars { a: f32, count: u32 }

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(8) var<uniform> scalars: Scalars;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn saxpy(@builtin(global_invocation_id) at: vec3u, @builtin(num_workgroups) blocks: vec3u) {
  let i = at.y * blocks.x * BLOCK_X + at.x;
  if i < scalars.count { y[i] = scalars.a * x[i] + y[i]; }
}
