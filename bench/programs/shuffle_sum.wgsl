@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(8) var<uniform> count: u32;
// The driver chooses the size of a subgroup, which is at least 4.
var<workgroup> subgroup_sums: array<f32, BLOCK_X / 4>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn shuffle_sum(@builtin(global_invocation_id) at: vec3u, @builtin(workgroup_id) block: vec3u,
               @builtin(num_workgroups) blocks: vec3u, @builtin(subgroup_invocation_id) lane: u32,
               @builtin(subgroup_size) lanes: u32, @builtin(local_invocation_index) t: u32) {
  var sum = 0.0;
  for (var i = at.x; i < count; i += blocks.x * BLOCK_X) { sum += x[i]; }
  sum = subgroupAdd(sum);
  if lane == 0 { subgroup_sums[t / lanes] = sum; }
  workgroupBarrier();
  if t < lanes {
    sum = 0.0;
    for (var i = lane; i < BLOCK_X / lanes; i += lanes) { sum += subgroup_sums[i]; }
    sum = subgroupAdd(sum);
    if lane == 0 { sums[block.x] = sum; }
  }
}
