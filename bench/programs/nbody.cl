kernel __attribute__((reqd_work_group_size(BLOCK_X, BLOCK_Y, 1)))
void nbody(global const float4* restrict bodies, global float4* restrict accelerations, uint count) {
  local float4 tile[BLOCK_X];
  size_t t = get_local_id(0), i = get_global_id(0);
  float4 own = bodies[min((uint)i, count - 1)];
  float x = 0.0f, y = 0.0f, z = 0.0f;
  for (size_t start = 0; start < count; start += BLOCK_X) {
    tile[t] = start + t < count ? bodies[start + t] : (float4)(0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int j = 0; j < BLOCK_X; ++j) {
      float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
      float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = tile[j].w * inverse * inverse * inverse;
      x += dx * pull;
      y += dy * pull;
      z += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < count) accelerations[i] = (float4)(x, y, z, 0.0f);
}
