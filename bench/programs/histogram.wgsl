const BINS = 256u;

@group(0) @binding(0) var<storage, read_write> cleared: array<u32>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn clear_counts(@builtin(global_invocation_id) at: vec3u) {
  if at.x < BINS { cleared[at.x] = 0; }
}

@group(0) @binding(0) var<storage, read> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(8) var<uniform> words: u32;
var<workgroup> own: array<atomic<u32>, BINS>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn histogram(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) at: vec3u,
             @builtin(num_workgroups) blocks: vec3u) {
  for (var bin = t; bin < BINS; bin += BLOCK_X) { atomicStore(&own[bin], 0u); }
  workgroupBarrier();
  for (var i = at.x; i < words; i += blocks.x * BLOCK_X) {
    let word = data[i];
    atomicAdd(&own[word & 255], 1u);
    atomicAdd(&own[(word >> 8) & 255], 1u);
    atomicAdd(&own[(word >> 16) & 255], 1u);
    atomicAdd(&own[word >> 24], 1u);
  }
  workgroupBarrier();
  for (var bin = t; bin < BINS; bin += BLOCK_X) { atomicAdd(&counts[bin], atomicLoad(&own[bin])); }
}
