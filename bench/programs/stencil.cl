kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void stencil(global const float* restrict heat, global float* restrict next, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  float value = heat[i];
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
    value += 0.2f * (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width] - 4.0f * value);
  }
  next[i] = value;
}
