// What libcuda.so.1 and libamdhip64.so share. It is as lazy as a real driver may be: a stream's work runs only when
// something waits for it, so that any ordering which the caller left out gives a wrong result.

#include "cuda_like.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <utility>

#ifdef SIMULATED_HIP
#define NAMED(cuda, hip) hip
#else
#define NAMED(cuda, hip) cuda
#endif

namespace simulated::cuda {
namespace {

struct Refusal {
  int result;
  const char* why;
};

std::recursive_mutex mutex;
Handle last_handle = 0x100;

}  // namespace

Activity activity;
std::map<Handle, Context> contexts;
std::map<Handle, Object> objects;
std::vector<std::shared_ptr<Work>> all_work;
// Never destroyed, since a program's statics call the driver after its main thread's own have gone.
thread_local std::vector<Handle>& current = []() -> auto& {
  static auto* const of_all_threads = new std::list<std::vector<Handle>>();
  static std::mutex adding;
  const std::scoped_lock lock(adding);
  return of_all_threads->emplace_back();
}();

void require(bool condition, int result, const char* why) {
  if (!condition) throw Refusal{result, why};
}

void count_live(const std::string& kind, int change) {
  activity.live[kind] += change;
  if (activity.live[kind] == 0) activity.live.erase(kind);
}

const Section& card_of(Handle context) {
  const Section* card = card_at(static_cast<int>(context) - 1);
  require(card != nullptr, 3, "this process has not started the driver, or has no such card");
  return *card;
}

int checked(const char* symbol, const std::function<int()>& body) {
  const std::scoped_lock lock(mutex);
  if (const int injected = note_call(symbol)) return returned(injected);
  try {
    return returned(body());
  } catch (const Refusal& refusal) {
    activity.misuses.push_back(std::string(symbol) + ": " + refusal.why);
    return returned(refusal.result);
  }
}

int in_context(const char* symbol, const std::function<int()>& body) {
  return checked(symbol, [&] {
    require(!current.empty() && contexts[current.back()].retained > 0, invalid_context, "no context is current");
    card_of(current.back());
    const int& sticky_error = contexts[current.back()].sticky_error;
    const int result = sticky_error != 0 ? sticky_error : body();
    return sticky_error != 0 ? sticky_error : result;
  });
}

Object& create(Handle* handle, const char* kind, std::size_t bytes) {
  Object object{kind, current.back(), bytes};
  if (bytes != 0) {
    object.storage.reset(std::aligned_alloc(256, (bytes + 255) / 256 * 256), std::free);
    // Memory is not cleared. Filling gibibytes would take seconds.
    std::memset(object.storage.get(), 0xCD, std::min<std::size_t>(bytes, 64 << 20));
  }
  *handle = bytes == 0 ? last_handle += 2 : reinterpret_cast<Handle>(object.storage.get());
  count_live(kind, 1);
  return objects.emplace(*handle, std::move(object)).first->second;
}

Object& find(Handle handle, const char* kind) {
  const auto found = objects.find(handle);
  require(found != objects.end() && found->second.kind == kind, invalid_handle, "the handle is not live");
  require(found->second.context == current.back(), invalid_context, "the handle is another context's");
  return found->second;
}

namespace {

int destroy(Handle handle, const char* kind) {
  find(handle, kind);
  objects.erase(handle);
  count_live(kind, -1);
  return 0;
}

const Object* holder_of(Handle address, std::size_t bytes, const char* kind) {
  const auto after = objects.upper_bound(address);
  if (after == objects.begin()) return nullptr;
  const auto& [start, object] = *std::prev(after);
  return object.kind == kind && address + bytes <= start + object.size ? &object : nullptr;
}

void* range(Handle address, std::size_t bytes, const char* kind) {
  require(holder_of(address, bytes, kind) != nullptr, invalid_value, "the range is not inside one allocation");
  return reinterpret_cast<void*>(address);
}

Point end_of(const std::shared_ptr<Work>& work) { return {work, work->done + work->pending.size()}; }

bool is_reached(const Point& point) { return !point.work || point.work->done >= point.count; }

int run_until(const Point& point) {
  while (!is_reached(point)) {
    const std::function<void()> step = std::move(point.work->pending.front());
    point.work->pending.pop_front();
    if (contexts[point.work->context].sticky_error == 0) step();
    ++point.work->done;
  }
  return 0;
}

int destroy_after_all_work(Handle handle, const char* kind) {
  for (const std::shared_ptr<Work>& work : all_work) {
    if (work->context == current.back()) run_until(end_of(work));
  }
  return destroy(handle, kind);
}

const std::shared_ptr<Work>& work_of(Handle stream) {
  require(!find(stream, "stream").capturing, 900, "only launches can be captured");
  return find(stream, "stream").work;
}

int enqueue(Handle stream, std::function<void()> step) {
  work_of(stream)->pending.push_back(std::move(step));
  return 0;
}

/// Whole pages of zeros are given back, so that clearing gibibytes takes no time and no memory.
void fill(void* start, unsigned char value, std::size_t bytes) {
  constexpr std::size_t page = 64 << 10;
  void* pages = start;
  std::size_t rest = bytes;
  if (value != 0 || std::align(page, page, pages, rest) == nullptr) {
    std::memset(start, value, bytes);
    return;
  }
  std::memset(start, 0, bytes - rest);
  madvise(pages, rest / page * page, MADV_DONTNEED);
  std::memset(static_cast<char*>(pages) + rest / page * page, 0, rest % page);
}

int enqueue_copy(Handle stream, void* to, const void* from, std::size_t bytes) {
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

int enqueue_launch(Handle stream, Launch launch) {
  launch.stream = stream;
  return enqueue(stream, [launch, context = current.back()] {
    activity.launches.push_back(launch);
    if (activity.kernel) contexts[context].sticky_error = activity.kernel(launch);
  });
}

}  // namespace

int submit(Handle stream, const Launch& launch) {
  if (!find(stream, "stream").capturing) return enqueue_launch(stream, launch);
  find(stream, "stream").launches.push_back(launch);
  return 0;
}

int note_call(const char* symbol) {
  const std::scoped_lock lock(mutex);
  return activity.note(symbol);
}

extern "C" {

int NAMED(cuMemAlloc_v2, hipMalloc)(Handle* address, std::size_t bytes) {
  return in_context(__func__, [&] {
    require(bytes != 0, invalid_value, "the size is 0");
    std::size_t needed = bytes;
    for (const auto& [handle, object] : objects) {
      if (object.kind == "memory" && object.context == current.back()) needed += object.size;
    }
    if (needed > card_of(current.back()).bytes("free")) return 2;
    create(address, "memory", bytes);
    return 0;
  });
}

int NAMED(cuMemFree_v2, hipFree)(Handle address) {
  return in_context(__func__, [&] { return destroy_after_all_work(address, "memory"); });
}

int NAMED(cuMemHostAlloc, hipHostMalloc)(Handle* address, std::size_t bytes, unsigned /*flags*/) {
  return in_context(__func__, [&] {
    require(bytes != 0, invalid_value, "the size is 0");
    create(address, "pinned", bytes);
    return 0;
  });
}

int NAMED(cuMemFreeHost, hipHostFree)(Handle address) {
  return in_context(__func__, [&] { return destroy_after_all_work(address, "pinned"); });
}

int NAMED(cuPointerGetAttribute, hipPointerGetAttribute)(int* value, int attribute, Handle address) {
  return in_context(__func__, [&] {
    require(attribute == 9, invalid_value, "only the device's ordinal is simulated");
    const Object* memory = holder_of(address, 1, "memory");
    if (memory == nullptr) return invalid_value;
    *value = static_cast<int>(memory->context) - 1;
    return 0;
  });
}

int NAMED(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync)(Handle to, Handle from, std::size_t bytes, Handle stream) {
  return in_context(
      __func__, [&] { return enqueue_copy(stream, range(to, bytes, "memory"), range(from, bytes, "pinned"), bytes); });
}

int NAMED(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync)(Handle to, Handle from, std::size_t bytes, Handle stream) {
  return in_context(
      __func__, [&] { return enqueue_copy(stream, range(to, bytes, "pinned"), range(from, bytes, "memory"), bytes); });
}

int NAMED(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync)(Handle to, Handle from, std::size_t bytes, Handle stream) {
  return in_context(__func__, [&] {
    require(to + bytes <= from || from + bytes <= to, invalid_value, "the ranges overlap");
    return enqueue_copy(stream, range(to, bytes, "memory"), range(from, bytes, "memory"), bytes);
  });
}

int NAMED(cuMemsetD8Async, hipMemsetD8Async)(Handle to, unsigned char value, std::size_t bytes, Handle stream) {
  return in_context(__func__, [&] {
    return enqueue(stream, [=, start = range(to, bytes, "memory")] { fill(start, value, bytes); });
  });
}

int NAMED(cuStreamCreate, hipStreamCreateWithFlags)(Handle* stream, unsigned flags) {
  return in_context(__func__, [&] {
    require(flags == 1, invalid_value, "only non-blocking streams are simulated");
    create(stream, "stream").work = all_work.emplace_back(std::make_shared<Work>(Work{current.back()}));
    return 0;
  });
}

// Its work stays queued.
int NAMED(cuStreamDestroy_v2, hipStreamDestroy)(Handle stream) {
  return in_context(__func__, [&] { return destroy(stream, "stream"); });
}

int NAMED(cuStreamSynchronize, hipStreamSynchronize)(Handle stream) {
  return in_context(__func__, [&] { return run_until(end_of(work_of(stream))); });
}

int NAMED(cuStreamWaitEvent, hipStreamWaitEvent)(Handle stream, Handle event, unsigned /*flags*/) {
  return in_context(__func__,
                    [&] { return enqueue(stream, [point = find(event, "event").recorded] { run_until(point); }); });
}

int NAMED(cuEventCreate, hipEventCreateWithFlags)(Handle* event, unsigned flags) {
  return in_context(__func__, [&] {
    create(event, "event").timed = (flags & 2) == 0;
    return 0;
  });
}

int NAMED(cuEventDestroy_v2, hipEventDestroy)(Handle event) {
  return in_context(__func__, [&] { return destroy(event, "event"); });
}

int NAMED(cuEventRecord, hipEventRecord)(Handle event, Handle stream) {
  return in_context(__func__, [&] {
    find(event, "event").recorded = end_of(work_of(stream));
    return 0;
  });
}

int NAMED(cuEventQuery, hipEventQuery)(Handle event) {
  return in_context(__func__, [&] { return is_reached(find(event, "event").recorded) ? 0 : not_ready; });
}

int NAMED(cuEventSynchronize, hipEventSynchronize)(Handle event) {
  return in_context(__func__, [&] { return run_until(find(event, "event").recorded); });
}

// Each step of a stream takes a millisecond.
int NAMED(cuEventElapsedTime, hipEventElapsedTime)(float* milliseconds, Handle start, Handle end) {
  return in_context(__func__, [&] {
    const auto time_of = [](const Object& event) {
      require(event.timed && event.recorded.work, invalid_handle, "the event has no time");
      require(is_reached(event.recorded), not_ready, "the event is not reached");
      return static_cast<float>(event.recorded.count);
    };
    *milliseconds = time_of(find(end, "event")) - time_of(find(start, "event"));
    return 0;
  });
}

int NAMED(cuModuleUnload, hipModuleUnload)(Handle module) {
  return in_context(__func__, [&] { return destroy_after_all_work(module, "module"); });
}

int NAMED(cuStreamBeginCapture_v2, hipStreamBeginCapture)(Handle stream, int /*mode*/) {
  return in_context(__func__, [&] {
    require(!std::exchange(find(stream, "stream").capturing, true), 401, "the stream is capturing already");
    return 0;
  });
}

int NAMED(cuStreamEndCapture, hipStreamEndCapture)(Handle stream, Handle* graph) {
  return in_context(__func__, [&] {
    require(std::exchange(find(stream, "stream").capturing, false), 401, "the stream is not capturing");
    create(graph, "graph").launches.swap(find(stream, "stream").launches);
    return 0;
  });
}

int NAMED(cuGraphDestroy, hipGraphDestroy)(Handle graph) {
  return in_context(__func__, [&] { return destroy(graph, "graph"); });
}

int NAMED(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags)(Handle* executable, Handle graph,
                                                                     unsigned long long /*flags*/) {
  return in_context(__func__, [&] {
    const std::vector<Launch>& launches = find(graph, "graph").launches;
    create(executable, "executable").launches = launches;
    return 0;
  });
}

int NAMED(cuGraphLaunch, hipGraphLaunch)(Handle executable, Handle stream) {
  return in_context(__func__, [&] {
    for (const Launch& launch : find(executable, "executable").launches) enqueue_launch(stream, launch);
    find(executable, "executable").recorded = end_of(work_of(stream));
    return 0;
  });
}

int NAMED(cuGraphExecDestroy, hipGraphExecDestroy)(Handle executable) {
  return in_context(__func__, [&] {
    require(keeps_running_graphs() || is_reached(find(executable, "executable").recorded), invalid_value,
            "the graph is still queued");
    return destroy(executable, "executable");
  });
}

}  // extern "C"

}  // namespace simulated::cuda
