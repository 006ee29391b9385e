// The 64 features are 16 vectors.
const FEATURES = 16u;

@group(0) @binding(0) var<storage, read> queries: array<vec4f>;
@group(0) @binding(1) var<storage, read> keys: array<vec4f>;
@group(0) @binding(2) var<storage, read> values: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(8) var<uniform> rows: u32;
var<workgroup> key_tile: array<vec4f, BLOCK_X * FEATURES>;
var<workgroup> value_tile: array<vec4f, BLOCK_X * FEATURES>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn attention(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) at: vec3u) {
  var query: array<vec4f, FEATURES>;
  var sum: array<vec4f, FEATURES>;
  let head = at.y * rows * FEATURES;
  for (var f = 0u; f < FEATURES; f++) { query[f] = queries[head + min(at.x, rows - 1) * FEATURES + f] * 0.125; }

  var top = -1e30f;
  var total = 0.0;
  for (var start = 0u; start < rows; start += BLOCK_X) {
    let held = min(BLOCK_X, rows - start);
    for (var i = t; i < held * FEATURES; i += BLOCK_X) {
      key_tile[i] = keys[head + start * FEATURES + i];
      value_tile[i] = values[head + start * FEATURES + i];
    }
    workgroupBarrier();
    for (var j = 0u; j < held; j++) {
      var score = 0.0;
      for (var f = 0u; f < FEATURES; f++) { score += dot(query[f], key_tile[j * FEATURES + f]); }
      let new_top = max(top, score);
      let fade = exp(top - new_top);
      let weight = exp(score - new_top);
      top = new_top;
      total = total * fade + weight;
      for (var f = 0u; f < FEATURES; f++) { sum[f] = sum[f] * fade + weight * value_tile[j * FEATURES + f]; }
    }
    workgroupBarrier();
  }
  if at.x >= rows { return; }
  for (var f = 0u; f < FEATURES; f++) { out[head + at.x * FEATURES + f] = sum[f] / total; }
}
