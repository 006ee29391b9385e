kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void gelu(global const float* restrict x, global float* restrict y, uint count) {
  int i = get_global_id(0);
  if (i >= count) return;
  float v = 1.5f * x[i] + 0.25f;
  y[i] = v / (1.0f + exp(-1.5957691f * (v + 0.044715f * v * v * v)));
}
