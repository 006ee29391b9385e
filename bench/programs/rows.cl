#define KERNEL kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1))) void

KERNEL softmax_row(global const float* restrict x, global float* restrict y, uint rows, uint columns) {
  if (get_global_id(0) >= rows) return;
  size_t row = get_global_id(0) * columns;
  float top = -1e30f, sum = 0.0f;
  for (size_t i = 0; i < columns; ++i) top = fmax(top, x[row + i]);
  for (size_t i = 0; i < columns; ++i) sum += y[row + i] = exp(x[row + i] - top);
  for (size_t i = 0; i < columns; ++i) y[row + i] /= sum;
}

KERNEL norm_row(global const float* restrict x, global float* restrict y, uint rows, uint columns) {
  if (get_global_id(0) >= rows) return;
  size_t row = get_global_id(0) * columns;
  float sum = 0.0f, squares = 0.0f;
  for (size_t i = 0; i < columns; ++i) sum += x[row + i];
  float mean = sum / columns;
  for (size_t i = 0; i < columns; ++i) squares += (x[row + i] - mean) * (x[row + i] - mean);
  float scale = rsqrt(squares / columns + 1e-5f);
  for (size_t i = 0; i < columns; ++i) y[row + i] = (x[row + i] - mean) * scale;
}

KERNEL scan_row(global const float* restrict x, global float* restrict y, uint rows, uint columns) {
  if (get_global_id(0) >= rows) return;
  size_t row = get_global_id(0) * columns;
  float sum = 0.0f;
  for (size_t i = 0; i < columns; ++i) y[row + i] = sum += x[row + i];
}

KERNEL embed_row(global const uint* restrict tokens, global const float* restrict table, global float* restrict y,
                 uint rows, uint columns) {
  if (get_global_id(0) >= rows) return;
  size_t row = get_global_id(0) * columns, entry = (size_t)tokens[get_global_id(0)] * columns;
  for (size_t i = 0; i < columns; ++i) y[row + i] = table[entry + i];
}

KERNEL hamming_row(global const uint* restrict codes, global const uint* restrict query, global uint* restrict distances,
                   uint rows, uint columns) {
  if (get_global_id(0) >= rows) return;
  size_t row = get_global_id(0) * columns;
  uint distance = 0;
  for (size_t i = 0; i < columns; ++i) distance += popcount(codes[row + i] ^ query[i]);
  distances[get_global_id(0)] = distance;
}
