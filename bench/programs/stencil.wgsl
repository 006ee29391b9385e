@group(0) @binding(0) var<storage, read> heat: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;
@group(0) @binding(8) var<uniform> size: vec2u;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn stencil(@builtin(global_invocation_id) at: vec3u) {
  if any(at.xy >= size) { return; }
  let i = at.y * size.x + at.x;
  var value = heat[i];
  if all(at.xy > vec2u()) & all(at.xy < size - 1) {
    value += 0.2 * (heat[i - 1] + heat[i + 1] + heat[i - size.x] + heat[i + size.x] - 4.0 * value);
  }
  next[i] = value;
}
