var<workgroup> held: array<u32, BLOCK_X>;

fn merge_held(t: u32, i: u32, run: u32, longest: u32) {
  for (var reach = longest; reach > 0; reach >>= 1) {
    let partner = t ^ reach;
    if partner > t {
      let own = held[t];
      let other = held[partner];
      if (own > other) == ((i & run) == 0) {
        held[t] = other;
        held[partner] = own;
      }
    }
    workgroupBarrier();
  }
}

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
@group(0) @binding(8) var<uniform> count: u32;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn sort_blocks(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) at: vec3u) {
  var key = 0xffffffffu;
  if at.x < count { key = input[at.x]; }
  held[t] = key;
  workgroupBarrier();
  for (var run = 2u; run <= BLOCK_X; run <<= 1) { merge_held(t, at.x, run, run / 2); }
  output[at.x] = held[t];
}

struct Far { run: u32, reach: u32 }

@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@group(0) @binding(8) var<uniform> far: Far;
@group(0) @binding(8) var<uniform> near_run: u32;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn merge_far(@builtin(global_invocation_id) at: vec3u) {
  let partner = at.x ^ far.reach;
  if partner < at.x { return; }
  let own = keys[at.x];
  let other = keys[partner];
  if (own > other) == ((at.x & far.run) == 0) {
    keys[at.x] = other;
    keys[partner] = own;
  }
}

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn merge_near(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) at: vec3u) {
  held[t] = keys[at.x];
  workgroupBarrier();
  merge_held(t, at.x, near_run, BLOCK_X / 2);
  keys[at.x] = held[t];
}
