#define SPAN (2 * BLOCK_X)

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void scan_blocks(global const uint* restrict values, global uint* restrict sums, global uint* restrict totals,
                 uint count) {
  local uint tree[SPAN];
  int t = get_local_id(0);
  int low = get_group_id(0) * SPAN + t, high = low + BLOCK_X;
  tree[t] = low < count ? values[low] : 0;
  tree[t + BLOCK_X] = high < count ? values[high] : 0;
#pragma unroll
  for (uint reach = 1; reach < SPAN; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int right = (t + 1) * 2 * reach - 1;
    if (right < SPAN) tree[right] += tree[right - reach];
  }
  if (t == 0) {
    totals[get_group_id(0)] = tree[SPAN - 1];
    tree[SPAN - 1] = 0;
  }
#pragma unroll
  for (uint reach = SPAN / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int right = (t + 1) * 2 * reach - 1;
    if (right < SPAN) {
      uint left = tree[right - reach];
      tree[right - reach] = tree[right];
      tree[right] += left;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (low < count) sums[low] = tree[t];
  if (high < count) sums[high] = tree[t + BLOCK_X];
}

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void add_offsets(global const uint* restrict offsets, global uint* restrict sums, uint count) {
  uint offset = offsets[get_group_id(0)];
  int low = get_group_id(0) * SPAN + get_local_id(0), high = low + BLOCK_X;
  if (low < count) sums[low] += offset;
  if (high < count) sums[high] += offset;
}
