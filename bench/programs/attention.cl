// Unrolling the loops over the features makes PoCL twice as slow.
#define FEATURES 64

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void attention(global const float* restrict queries, global const float* restrict keys,
               global const float* restrict values, global float* restrict out, uint length) {
  local float key_tile[BLOCK_X * FEATURES], value_tile[BLOCK_X * FEATURES];
  float query[FEATURES], sum[FEATURES];
  size_t head = get_group_id(1) * length * FEATURES;
  uint row = get_global_id(0);
  for (int f = 0; f < FEATURES; ++f) {
    query[f] = queries[head + min(row, length - 1) * FEATURES + f] * 0.125f;
    sum[f] = 0.0f;
  }

  float top = -1e30f, total = 0.0f;
  for (uint start = 0; start < length; start += BLOCK_X) {
    uint held = min((uint)BLOCK_X, length - start);
    for (size_t i = get_local_id(0); i < held * FEATURES; i += BLOCK_X) {
      key_tile[i] = keys[head + start * FEATURES + i];
      value_tile[i] = values[head + start * FEATURES + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t j = 0; j < held; ++j) {
      float score = 0.0f;
      for (int f = 0; f < FEATURES; ++f) score += query[f] * key_tile[j * FEATURES + f];
      float new_top = max(top, score);
      float fade = exp(top - new_top), weight = exp(score - new_top);
      top = new_top;
      total = total * fade + weight;
      for (int f = 0; f < FEATURES; ++f) sum[f] = sum[f] * fade + weight * value_tile[j * FEATURES + f];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row >= length) return;
  for (int f = 0; f < FEATURES; ++f) out[head + row * FEATURES + f] = sum[f] / total;
}
