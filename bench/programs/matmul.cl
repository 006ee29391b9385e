kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void matmul(global const float* restrict a, global const float* restrict b, global float* restrict c, uint side) {
  local float a_tile[BLOCK_Y][BLOCK_X], b_tile[BLOCK_Y][BLOCK_X];
  size_t tx = get_local_id(0), ty = get_local_id(1);
  size_t column = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (size_t start = 0; start < side; start += BLOCK_X) {
    a_tile[ty][tx] = a[row * side + start + tx];
    b_tile[ty][tx] = b[(start + ty) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < BLOCK_X; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * side + column] = sum;
}
