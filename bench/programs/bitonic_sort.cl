// A macro, since the keys may be in either address space.
#define ORDER_PAIR(keys, i, run, distance)                  \
  if ((i ^ distance) > i) {                                 \
    uint own = keys[i], other = keys[i ^ distance];         \
    if ((own > other) == ((get_global_id(0) & run) == 0)) { \
      keys[i] = other;                                      \
      keys[i ^ distance] = own;                             \
    }                                                       \
  }

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void sort_blocks(global const uint* restrict input, global uint* restrict keys, uint count) {
  local uint held[BLOCK_X];
  size_t t = get_local_id(0), i = get_global_id(0);
  held[t] = i < count ? input[i] : UINT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint run = 2; run <= BLOCK_X; run *= 2) {
#pragma unroll
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      ORDER_PAIR(held, t, run, distance)
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  keys[i] = held[t];
}

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void merge_far(global uint* keys, uint run, uint distance) {
  size_t i = get_global_id(0);
  ORDER_PAIR(keys, i, run, distance)
}

kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void merge_near(global uint* keys, uint run) {
  local uint held[BLOCK_X];
  size_t t = get_local_id(0), i = get_global_id(0);
  held[t] = keys[i];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint distance = BLOCK_X / 2; distance > 0; distance /= 2) {
    ORDER_PAIR(held, t, run, distance)
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  keys[i] = held[t];
}
