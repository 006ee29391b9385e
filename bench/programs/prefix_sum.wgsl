const SPAN = 2 * BLOCK_X;

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;
@group(0) @binding(8) var<uniform> count: u32;
var<workgroup> tree: array<u32, SPAN>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn scan_blocks(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) block: vec3u) {
  let low = block.x * SPAN + t;
  let high = low + BLOCK_X;
  if low < count { tree[t] = values[low]; } else { tree[t] = 0; }
  if high < count { tree[t + BLOCK_X] = values[high]; } else { tree[t + BLOCK_X] = 0; }
  for (var reach = 1u; reach < SPAN; reach <<= 1) {
    workgroupBarrier();
    let right = (t + 1) * 2 * reach - 1;
    if right < SPAN { tree[right] += tree[right - reach]; }
  }
  if t == 0 {
    totals[block.x] = tree[SPAN - 1];
    tree[SPAN - 1] = 0;
  }
  for (var reach = SPAN / 2; reach > 0; reach >>= 1) {
    workgroupBarrier();
    let right = (t + 1) * 2 * reach - 1;
    if right < SPAN {
      let left = tree[right - reach];
      tree[right - reach] = tree[right];
      tree[right] += left;
    }
  }
  workgroupBarrier();
  if low < count { sums[low] = tree[t]; }
  if high < count { sums[high] = tree[t + BLOCK_X]; }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn add_offsets(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) block: vec3u) {
  let offset = values[block.x];
  let low = block.x * SPAN + t;
  let high = low + BLOCK_X;
  if low < count { sums[low] += offset; }
  if high < count { sums[high] += offset; }
}
