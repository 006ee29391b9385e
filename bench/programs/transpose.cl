kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void transpose(global const float* restrict x, global float* restrict y, int side) {
  local float tile[BLOCK_Y][BLOCK_X + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * BLOCK_X, top = get_group_id(1) * BLOCK_Y;
  tile[ty][tx] = x[(top + ty) * side + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[(left + ty) * side + top + tx] = tile[tx][ty];
}
