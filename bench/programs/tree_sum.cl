kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void tree_sum(global const float* restrict x, global float* restrict sums, uint count) {
  local float tree[BLOCK_X];
  int t = get_local_id(0);
  int i = get_global_id(0);
  tree[t] = i < count ? x[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint reach = BLOCK_X / 2; reach > 0; reach /= 2) {
    if (t < reach) tree[t] += tree[t + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = tree[0];
}
