kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1))) __attribute__((intel_reqd_sub_group_size(32)))
void shuffle_sum(global const float* restrict x, global float* restrict sums, uint count) {
  local float warp_sums[BLOCK_X / 32];
  size_t t = get_local_id(0);
  float sum = 0.0f;
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += x[i];
  sum = sub_group_reduce_add(sum);
  if (t % 32 == 0) warp_sums[t / 32] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = sub_group_reduce_add(t < BLOCK_X / 32 ? warp_sums[t] : 0.0f);
  if (t == 0) sums[get_group_id(0)] = sum;
}
