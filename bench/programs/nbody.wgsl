@group(0) @binding(0) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> accelerations: array<vec4f>;
@group(0) @binding(8) var<uniform> count: u32;
var<workgroup> tile: array<vec4f, BLOCK_X>;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn nbody(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) at: vec3u) {
  let own = bodies[min(at.x, count - 1)].xyz;
  var sum = vec3f();
  for (var start = 0u; start < count; start += BLOCK_X) {
    var body = vec4f();
    if start + t < count { body = bodies[start + t]; }
    tile[t] = body;
    workgroupBarrier();
    for (var j = 0u; j < BLOCK_X; j++) {
      let other = tile[j];
      let d = other.xyz - own;
      let inverse = inverseSqrt(dot(d, d) + 0.01);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    workgroupBarrier();
  }
  if at.x < count { accelerations[at.x] = vec4f(sum, 0.0); }
}
