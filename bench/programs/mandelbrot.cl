kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void mandelbrot(global uint* restrict steps, uint side, uint most_steps) {
  uint column = get_global_id(0), row = get_global_id(1);
  float pixel = 3.0f / side;
  float cx = column * pixel - 2.0f, cy = row * pixel - 1.5f;
  float x = 0.0f, y = 0.0f;
  uint step = 0;
  for (; step < most_steps && x * x + y * y <= 4.0f; ++step) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
  }
  steps[row * side + column] = step;
}
