@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(8) var<uniform> count: u32;
var<workgroup> tree: array<f32, BLOCK_X>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn tree_sum(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) at: vec3u,
            @builtin(num_workgroups) blocks: vec3u) {
  let block = at.y * blocks.x + at.x;
  let i = block * BLOCK_X + t;
  var own = 0.0;
  if i < count { own = x[i]; }
  tree[t] = own;
  workgroupBarrier();
  for (var reach = BLOCK_X / 2; reach > 0; reach >>= 1) {
    if t < reach { tree[t] += tree[t + reach]; }
    workgroupBarrier();
  }
  if t == 0 { sums[block] = tree[0]; }
}
