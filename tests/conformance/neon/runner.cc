// runner ARENA_FILE: a freestanding program for 64-bit Arm Linux that makes the one call which the arena describes.

#include "arena.hpp"

namespace {

using namespace anydev::testing::neon;

long system_call(long number, long a, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

}  // namespace

extern "C" void run(const long* stack) {
  constexpr long openat = 56, mmap = 222, exit = 93;
  constexpr long read_write = 2, read_write_execute = 7, shared_and_fixed = 0x11;
  const long file = system_call(openat, 0, stack[2], read_write);
  const auto map = [&](unsigned long start, unsigned long bytes) {
    const unsigned long first = start / page * page;
    if (system_call(mmap, first, start + bytes - first, read_write_execute, shared_and_fixed, file,
                    first - arena_address) < 0)
      system_call(exit, 1);
  };
  map(arena_address, page);
  const Call& call = *reinterpret_cast<const Call*>(arena_address);
  for (unsigned long i = 0; i < call.range_count; ++i) {
    if (call.ranges[i].bytes != 0) map(reinterpret_cast<unsigned long>(call.ranges[i].start), call.ranges[i].bytes);
  }
  call.entry(call.launch, call.scratch, 0, call.blocks);
  system_call(exit, 0);
}

asm(".globl _start\n_start: mov x0, sp\nb run");
