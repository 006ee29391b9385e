struct Scalars { side: u32, most_steps: u32 }

@group(0) @binding(0) var<storage, read_write> steps: array<u32>;
@group(0) @binding(8) var<uniform> scalars: Scalars;

@compute @workgroup_size(BLOCK_X, BLOCK_Y)
fn mandelbrot(@builtin(global_invocation_id) at: vec3u) {
  let c = vec2f(at.xy) * (3.0 / f32(scalars.side)) - vec2f(2.0, 1.5);
  let most_steps = scalars.most_steps;
  var x = 0.0;
  var y = 0.0;
  var count = 0u;
  for (; (count < most_steps) & (x * x + y * y <= 4.0); count++) {
    let next_x = x * x - y * y + c.x;
    y = 2.0 * x * y + c.y;
    x = next_x;
  }
  steps[at.y * scalars.side + at.x] = count;
}
