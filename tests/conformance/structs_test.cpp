// Vectors and structs, wherever a kernel can hold one.

#include "conformance/each_thread.hpp"

namespace {

struct Tag {
  std::int16_t kind;
  bool operator==(const Tag&) const = default;
};

/// Nested, padded, and with fields of every size.
struct Particle {
  bool alive;
  anydev::Vec<float, 3> position;
  Tag tag;
  std::uint32_t hits;
  std::int64_t age;
  anydev::Half mass;
  bool operator==(const Particle&) const = default;
};

}  // namespace

ANYDEV_STRUCT(Tag, kind);
ANYDEV_STRUCT(Particle, alive, position, tag, hits, age, mass);

namespace anydev::testing {
namespace {

using std::uint32_t;
using Float3 = Vec<float, 3>;

constexpr uint32_t count = 70;

Particle particle(uint32_t i) {
  const auto x = static_cast<float>(i);
  return {i % 3 == 0, {x, -x, x / 2}, {static_cast<std::int16_t>(30 - i)}, i * 7, -(std::int64_t{i} << 33), Half(x)};
}

/// Runs one block over the particles, and gives them afterwards.
std::vector<Particle> after(const Client& client, auto body, const auto&... arguments) {
  const Buffer<Particle> particles = client.upload(tabulate(count, particle));
  client.launch(Kernel("particles", body), {.blocks = 1, .block = count}, particles, arguments...);
  return client.download(particles);
}

TEST_P(Conformance, VectorsWorkByComponentAndSpreadScalars) {
  const auto results = in_each_thread(client(), 1, count, [](k::U32 i) {
    const k::F32 x = k::cast<float>(i);
    const k::Vec3<float> v(x, 2 * x, 1);
    const k::Vec3<float> w = k::select(v > 20, -v, v * Float3{1, 2, 3} + x);
    return k::Vec4<int>(k::cast<int>(k::dot(v, w)), k::cast<int>(w).x, k::cast<int>(k::abs(w)).y,
                        k::cast<int>(k::clamp(w, 5, 30)).z);
  });
  EXPECT_EQ(results, tabulate(count, [](int x) {
              const int wx = x > 20 ? -x : 2 * x;
              const int wy = 2 * x > 20 ? -2 * x : 5 * x;
              return Vec<int, 4>{x * wx + 2 * x * wy + 3 + x, wx, std::abs(wy), std::clamp(3 + x, 5, 30)};
            }));
}

TEST_P(Conformance, ThreeBytePixelsAreReadAndWrittenInPlace) {
  using Pixel = Vec<std::uint8_t, 3>;
  const Kernel brighten{"brighten", [](k::InOut<Pixel> pixels) {
                          auto i = k::global_id().x;
                          k::exit_if(i >= pixels.size());
                          pixels[i] = k::cast<std::uint8_t>(k::min(pixels[i] * 2, 255));
                          pixels[i].y += 200;
                        }};
  const auto pixel = [](uint32_t x, uint32_t y, uint32_t z) {
    return Pixel{static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y), static_cast<std::uint8_t>(z)};
  };
  const auto pixels = client().upload(tabulate(count, [&](uint32_t i) { return pixel(i, i + 1, 3 * i); }));
  client().launch(brighten, {.threads = count}, pixels);
  EXPECT_EQ(client().download(pixels),
            tabulate(count, [&](uint32_t i) { return pixel(2 * i, 2 * i + 202, std::min(6 * i, 255U)); }));
}

TEST_P(Conformance, AStructIsAnArgumentBetweenScalars) {
  const auto body = [](k::InOut<Particle> particles, k::U8 every, k::Value<Particle> model, k::Bool enabled) {
    auto i = k::thread_rank();
    for (auto _ : k::when(enabled & (i % every == 0))) particles[i] = model;
  };
  EXPECT_EQ(after(client(), body, 4, particle(99), true),
            tabulate(count, [](uint32_t i) { return particle(i % 4 == 0 ? 99 : i); }));
}

TEST_P(Conformance, StoringAFieldLeavesTheOthers) {
  const auto body = [](k::InOut<Particle> particles) {
    auto i = k::thread_rank();
    particles[i].position.y = particles[i].mass;
    particles[i].tag = Tag{-5};
    particles[i].alive = !particles[i].alive;
    k::atomic_add(particles[i / 2].hits, 1);
  };
  EXPECT_EQ(after(client(), body), tabulate(count, [](uint32_t i) {
              Particle expected = particle(i);
              expected.position.y = expected.mass;
              expected.tag.kind = -5;
              expected.alive = !expected.alive;
              expected.hits += i < count / 2 ? 2 : 0;
              return expected;
            }));
}

TEST_P(Conformance, StructsPassThroughSharedAndLocalArrays) {
  const auto body = [](k::InOut<Particle> particles) {
    auto i = k::thread_rank();
    k::Shared<Particle> shared(count);
    shared[i] = particles[i];
    k::barrier();
    k::Local<Particle> next(3);
    for (auto j : k::range(next.size())) next[j] = shared[(i + j) % count];
    next[i % 3].age = shared[0].tag.kind;
    particles[i] = next[i % 3];
  };
  EXPECT_EQ(after(client(), body), tabulate(count, [](uint32_t i) {
              Particle expected = particle((i + i % 3) % count);
              expected.age = particle(0).tag.kind;
              return expected;
            }));
}

TEST_P(Conformance, StructVariablesAreCopiedSwappedAndSelected) {
  const auto body = [](k::InOut<Particle> particles) {
    auto i = k::thread_rank();
    k::Var<Particle> own = particles[i];
    const k::Value<Particle> at_first = own;
    k::Var<Particle> other;
    for ([[maybe_unused]] auto turn : k::range(i % 4)) {
      std::swap(own, other);
      own.position = {own.position.y, own.position.z, own.position.x};
    }
    particles[i] = k::select(i < 60, own, at_first);
  };
  EXPECT_EQ(after(client(), body), tabulate(count, [](uint32_t i) {
              Particle own = particle(i);
              Particle other{};
              for (uint32_t turn = 0; i < 60 && turn < i % 4; ++turn) {
                std::swap(own, other);
                own.position = {own.position.y, own.position.z, own.position.x};
              }
              return own;
            }));
}

TEST_P(Conformance, AStructIsShuffledWhole) {
  const auto body = [](k::InOut<Particle> particles) {
    particles[k::thread_rank()] = k::shuffle_xor(particles[k::thread_rank()], 1);
  };
  EXPECT_EQ(after(client(), body), tabulate(count, [](uint32_t i) { return particle(i ^ 1U); }));
}

}  // namespace
}  // namespace anydev::testing
