// With a size_t index, PoCL takes half as long again.
kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void saxpy(global const float* restrict x, global float* restrict y, float a, uint count) {
  int i = get_global_id(0);
  if (i < count) y[i] = a * x[i] + y[i];
}
