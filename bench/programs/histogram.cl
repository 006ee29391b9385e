#define BINS 256

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void clear_counts(global uint* counts) {
  size_t bin = get_global_id(0);
  if (bin < BINS) counts[bin] = 0;
}

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void histogram(global const uint* restrict data, global uint* restrict counts, uint words) {
  local uint own[BINS];
  size_t t = get_local_id(0);
  for (size_t bin = t; bin < BINS; bin += BLOCK_X) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < words; i += get_global_size(0)) {
    uint word = data[i];
#pragma unroll
    for (uint shift = 0; shift < 32; shift += 8) atomic_inc(&own[(word >> shift) & 255]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t bin = t; bin < BINS; bin += BLOCK_X) atomic_add(&counts[bin], own[bin]);
}
