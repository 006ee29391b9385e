@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(8) var<uniform> columns: u32;
var<workgroup> tree: array<f32, BLOCK_X>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn softmax(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) block: vec3u) {
  let row = block.x * columns;

  var top = -3.4e38f;
  for (var i = t; i < columns; i += BLOCK_X) { top = max(top, x[row + i]); }
  tree[t] = top;
  workgroupBarrier();
  for (var reach = BLOCK_X / 2; reach > 0; reach >>= 1) {
    if t < reach { tree[t] = max(tree[t], tree[t + reach]); }
    workgroupBarrier();
  }
  top = tree[0];
  workgroupBarrier();

  var sum = 0.0;
  for (var i = t; i < columns; i += BLOCK_X) { sum += exp(x[row + i] - top); }
  tree[t] = sum;
  workgroupBarrier();
  for (var reach = BLOCK_X / 2; reach > 0; reach >>= 1) {
    if t < reach { tree[t] += tree[t + reach]; }
    workgroupBarrier();
  }
  let scale = 1.0 / tree[0];
  for (var i = t; i < columns; i += BLOCK_X) { y[row + i] = exp(x[row + i] - top) * scale; }
}
