#pragma once

#include <deque>
#include <memory>

#include "cuda.hpp"
#include "cuda_activity.hpp"

// The state of a simulated driver with CUDA's model, which HIP's has too. Each library has a copy of its own.
namespace simulated::cuda {

/// A context is its card's ordinal plus 1, and memory is its address. Other handles are never used twice.
using Handle = std::uintptr_t;

constexpr int invalid_value = 1;
constexpr int invalid_context = 201;
constexpr int invalid_handle = 400;
constexpr int not_ready = 600;

struct Context {
  int retained = 0;
  int sticky_error = 0;
};

struct Work {
  Handle context;
  std::deque<std::function<void()>> pending = {};
  std::size_t done = 0;
};

struct Point {
  std::shared_ptr<Work> work;
  std::size_t count = 0;
};

struct Object {
  std::string kind;
  Handle context;
  /// Of memory.
  std::size_t size = 0;
  std::shared_ptr<void> storage = {};
  /// Of a stream.
  std::shared_ptr<Work> work = {};
  bool capturing = false;
  /// Of a capturing stream, a graph or an executable.
  std::vector<Launch> launches = {};
  /// Of an executable: the end of its last launch. Of an event: where it was recorded.
  Point recorded = {};
  bool timed = false;
  /// Of a module, whose handle plus 1 is its function's.
  std::string code = {};
  unsigned most_shared_bytes = 48 << 10;
};

extern Activity activity;
extern std::map<Handle, Context> contexts;
extern std::map<Handle, Object> objects;
extern std::vector<std::shared_ptr<Work>> all_work;
/// The last is the current one.
extern thread_local std::vector<Handle>& current;

/// Runs a call's body, unless a test makes the call fail. In the body, `require` notes a misuse and gives its result.
int checked(const char* symbol, const std::function<int()>& body);
/// The same, for a call that needs a working context.
int in_context(const char* symbol, const std::function<int()>& body);
void require(bool condition, int result, const char* why);

const Section& card_of(Handle context);
void count_live(const std::string& kind, int change);
Object& create(Handle* handle, const char* kind, std::size_t bytes = 0);
Object& find(Handle handle, const char* kind);
/// Queues it, or adds it to the graph that the stream is capturing.
int submit(Handle stream, const Launch& launch);

// Each driver defines these.

/// Whether an executable may be destroyed while it is queued.
bool keeps_running_graphs();
/// Sees the result of each call.
int returned(int result);

}  // namespace simulated::cuda
