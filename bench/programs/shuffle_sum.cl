kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void shuffle_sum(global const float* restrict x, global float* restrict sums, uint count) {
  local float tree[BLOCK_X];
  size_t t = get_local_id(0);
  float sum = 0.0f;
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += x[i];
  tree[t] = sum;
#pragma unroll
  for (uint reach = BLOCK_X / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < reach) tree[t] += tree[t + reach];
  }
  if (t == 0) sums[get_group_id(0)] = tree[0];
}
