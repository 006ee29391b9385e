// With int indices, PoCL is twice as slow.
kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void softmax(global const float* restrict x, global float* restrict y, uint columns) {
  local float tree[BLOCK_X];
  size_t t = get_local_id(0);
  size_t row = get_group_id(0) * columns;

  float top = -FLT_MAX;
  for (size_t i = t; i < columns; i += BLOCK_X) top = max(top, x[row + i]);
  tree[t] = top;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint reach = BLOCK_X / 2; reach > 0; reach /= 2) {
    if (t < reach) tree[t] = max(tree[t], tree[t + reach]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  top = tree[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (size_t i = t; i < columns; i += BLOCK_X) sum += native_exp(x[row + i] - top);
  tree[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint reach = BLOCK_X / 2; reach > 0; reach /= 2) {
    if (t < reach) tree[t] += tree[t + reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float scale = 1.0f / tree[0];
  for (size_t i = t; i < columns; i += BLOCK_X) y[row + i] = native_exp(x[row + i] - top) * scale;
}
