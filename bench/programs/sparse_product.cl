kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void sparse_product(global const uint* restrict starts, global const uint* restrict columns,
                    global const float* restrict values, global const float* restrict x, global float* restrict y,
                    uint rows) {
  size_t row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (uint i = starts[row], end = starts[row + 1]; i < end; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
