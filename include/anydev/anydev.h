#ifndef ANYDEV_ANYDEV_H
#define ANYDEV_ANYDEV_H

/* The device layer for C, and for languages that call C. Build with `pkg-config --cflags --libs anydev`. The C++
 * headers in anydev/device have each function's full contract.
 *
 * Errors: a function that can fail returns NULL, or an error that the caller frees. On failure it sets a pointer that
 * it was to give to NULL. A null argument is `invalid_argument`, unless its meaning is stated.
 *
 * Ownership: what comes through a `T**` is the caller's, to be freed with the function named after its type; these all
 * take NULL. Anything `const` is borrowed from the object that it was read from. Arguments are never kept.
 *
 * Text: devices, dtypes and reasons are the words that the command and JSON use. Strings that the library gives are
 * UTF-8, and empty rather than NULL. Its lists have a count, and also end with NULL.
 *
 * Growth: structs gain members at the end only. Those that the library fills are reached through pointers, and those
 * that the caller fills come with their size.
 *
 * Threads: any thread may call any function, and several may read one object at once.
 */

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a number that the driver does not tell. */
#define ANYDEV_UNKNOWN (-1)

/* Such as "0.1.0". */
const char* anydev_version(void);

void anydev_string_free(char* string);

typedef struct anydev_error {
  /* Such as "no_driver" or "invalid_argument"; "internal_error" is a fault in anydev. */
  const char* reason;
  const char* detail;
  const char* remedy;
  /* The detail, then the remedy. */
  const char* message;
} anydev_error;

void anydev_error_free(anydev_error* error);

/* Any thread may call it. The message lasts until it returns. */
typedef void (*anydev_log_callback)(const char* message, void* context);

/* NULL restores the default. A call that another thread has begun may still reach the callback that is replaced. */
anydev_error* anydev_set_log_callback(anydev_log_callback callback, void* context);

/* ---- Devices. A device is its name: "cpu", "cuda:0", "vulkan:discrete:1". */

/* A device in four bytes, the same in every build. It never grows. */
typedef struct anydev_device_id {
  uint16_t type_id;
  uint16_t index_id;
} anydev_device_id;

/* These three ask no hardware. */
anydev_error* anydev_device_to_id(const char* device, anydev_device_id* id);
anydev_error* anydev_device_from_id(anydev_device_id id, char** device);
/* Whether its runtime takes a tensor of that layout without a copy. Strides count elements. */
anydev_error* anydev_device_can_read_tensor(const char* device, const int64_t* shape, const int64_t* strides,
                                            size_t rank, bool* can);

/* What "auto" gets, worked out once; `anydev_refresh` asks the drivers again. */
anydev_error* anydev_best_device(char** device);
anydev_error* anydev_refresh(char** device);

/* The dtype rule for a device already held. `choice` is NULL for "auto", and `trained_in` if it is unknown. The result
 * is never freed. */
anydev_error* anydev_select_dtype(const char* choice, const char* device, const char* trained_in, const char** dtype);

/* Reads a size such as "8GiB". */
anydev_error* anydev_parse_memory_size(const char* text, uint64_t* bytes);

/* ---- The inventory. */

/* Why a runtime or a device cannot be used. */
typedef struct anydev_problem {
  const char* subject;
  const char* reason;
  const char* detail;
  const char* remedy;
  bool blocks_gpu;
} anydev_problem;

/* One way to reach a physical device. */
typedef struct anydev_route {
  const char* device;
  const char* runtime;
  const char* driver;
  /* "native", "slow" or "emulated". */
  const char* f32;
  const char* f16;
  const char* bf16;
  int64_t block_size;
  int64_t shared_memory;
  int64_t buffer_size;
  bool f64;
  bool atomics64;
} anydev_route;

/* A process that has a lease. */
typedef struct anydev_holder {
  int64_t pid;
  const char* user;
  const char* command;
  /* In seconds since 1970. */
  int64_t since;
} anydev_holder;

/* One physical device. */
typedef struct anydev_device_info {
  const char* name;
  /* "discrete", "integrated", "virtual", "other", "cpu" or "software". */
  const char* device_class;
  const char* uuid;
  const char* pci;
  const char* architecture;
  int64_t vendor_id;
  int64_t product_id;
  int64_t total_memory;
  int64_t free_memory;
  int64_t gflops;
  /* The CPU's. */
  int64_t threads;
  /* Best first; never empty. */
  const anydev_route* const* routes;
  size_t route_count;
  /* Outermost lease first. `anydev_discover` fills them in. */
  const anydev_holder* const* holders;
  size_t holder_count;
  /* NULL unless it is hidden or busy. */
  const anydev_problem* unavailable;
  bool shares_host_memory;
} anydev_device_info;

typedef struct anydev_inventory_info {
  /* Best first. */
  const anydev_device_info* const* devices;
  size_t device_count;
  const anydev_problem* const* problems;
  size_t problem_count;
  /* The runtimes in the build. */
  const char* const* linked;
  size_t linked_count;
  const char* const* notes;
  size_t note_count;
} anydev_inventory_info;

typedef struct anydev_inventory anydev_inventory;

/* Asks every driver, in helper processes: the caller gets no GPU context. */
anydev_error* anydev_discover(anydev_inventory** inventory);
/* The JSON is that of `anydev list --json`, and holds more than the structs do. */
anydev_error* anydev_inventory_from_json(const char* json, size_t length, anydev_inventory** inventory);
anydev_error* anydev_inventory_to_json(const anydev_inventory* inventory, char** json);
/* Like each `_get`, NULL for NULL. */
const anydev_inventory_info* anydev_inventory_get(const anydev_inventory* inventory);
void anydev_inventory_free(anydev_inventory* inventory);

/* ---- Choosing. */

/* Set `size` to `sizeof(anydev_request)`. Any other member that is 0 or NULL has its default. */
typedef struct anydev_request {
  size_t size;
  /* Such as "cuda:1,gpu,cpu"; the default is "auto". */
  const char* text;
  const char* dtype;
  const char* trained_in;
  const char* units;
  uint64_t min_memory;
  size_t count;
  /* "torch", "jax", "onnxruntime", "llama.cpp" or "env": only devices that can be handed off to it are chosen. */
  const char* engine;
  /* For messages. */
  const char* engine_name;
  /* What the engine was built for, each with commas between: "cuda,wgpu", "sm_86,compute_90", "f16". */
  const char* engine_runtimes;
  const char* engine_architectures;
  const char* engine_dtypes;
  bool needs_f64;
  bool needs_atomics64;
  uint64_t needs_block_size;
  uint64_t needs_shared_memory;
  uint64_t needs_buffer_size;
} anydev_request;

/* A device that fits, but is not the best that does. */
typedef struct anydev_runner_up {
  const char* device;
  const char* name;
  const char* why;
} anydev_runner_up;

typedef struct anydev_placement_info {
  const char* device;
  const char* dtype;
  const char* why;
  /* One line: device, dtype and why. */
  const char* summary;
  /* Describes `device`. */
  const anydev_device_info* info;
  /* As many as the request's count; `device` is the first. */
  const char* const* devices;
  size_t device_count;
  const anydev_problem* const* skipped;
  size_t skipped_count;
  const anydev_runner_up* const* runners_up;
  size_t runner_up_count;
  const char* const* notes;
  size_t note_count;
  /* NULL unless a GPU is present and "auto" fell to the CPU, which is worth a warning. */
  const anydev_problem* lost_gpu;
} anydev_placement_info;

typedef struct anydev_placement anydev_placement;

/* A null `request` is "auto". A null `inventory` is this machine, as it is now. */
anydev_error* anydev_select(const anydev_request* request, const anydev_inventory* inventory,
                            anydev_placement** placement);
const anydev_placement_info* anydev_placement_get(const anydev_placement* placement);
void anydev_placement_free(anydev_placement* placement);

typedef struct anydev_report_info {
  /* One of these two is NULL. */
  const anydev_placement* placement;
  const anydev_error* error;
  const anydev_problem* const* skipped;
  size_t skipped_count;
} anydev_report_info;

typedef struct anydev_report anydev_report;

/* As `anydev_select`, but a request that cannot be met, or read, gives a report that says why. */
anydev_error* anydev_explain(const anydev_request* request, const anydev_inventory* inventory, anydev_report** report);
/* What `anydev select --json` prints for the request. */
anydev_error* anydev_report_to_json(const anydev_report* report, char** json);
const anydev_report_info* anydev_report_get(const anydev_report* report);
void anydev_report_free(anydev_report* report);

/* ---- Hand-off. */

typedef struct anydev_setting {
  const char* name;
  const char* value;
} anydev_setting;

typedef struct anydev_provider {
  const char* name;
  const anydev_setting* const* options;
  size_t option_count;
} anydev_provider;

/* What does not concern the engine is empty, or 0. */
typedef struct anydev_handoff {
  /* What `anydev select --for` prints, for all the placement's devices. */
  const char* text;
  /* torch: "cuda:1". */
  const char* device;
  /* torch and jax: "float16". */
  const char* dtype;
  /* jax: "cuda", and 1. */
  const char* platform;
  size_t index;
  /* torch and onnxruntime: the CPU's. */
  size_t threads;
  /* onnxruntime. */
  const anydev_provider* const* providers;
  size_t provider_count;
  /* llama.cpp, for all the placement's devices. */
  const char* const* arguments;
  size_t argument_count;
  /* env, for all the placement's devices: to set in a child's environment. */
  const anydev_setting* const* variables;
  size_t variable_count;
} anydev_handoff;

/* The placement's device number `at`, in the terms of `engine`, which is named as in a request. */
anydev_error* anydev_hand_off(const anydev_placement* placement, const char* engine, size_t at,
                              anydev_handoff** handoff);
void anydev_handoff_free(anydev_handoff* handoff);

/* An entry in the device list of an engine that the program embeds. What the engine does not tell is NULL. */
typedef struct anydev_engine_device {
  /* `sizeof(anydev_engine_device)`. */
  size_t size;
  /* ggml's name, or an ONNX Runtime provider's. */
  const char* name;
  const char* pci;
  const char* uuid;
} anydev_engine_device;

/* Finds the placement's device number `at` in the array, by UUID or PCI address. It fails if that is ambiguous. */
anydev_error* anydev_match_device(const anydev_placement* placement, size_t at, const anydev_engine_device* listed,
                                  size_t count, size_t* position);

/* ---- Leases: the sole use of some GPUs, among all on this machine who ask for leases. */

/* Set `size` to `sizeof(anydev_lease_options)`. Any other member that is 0 or NULL has its default. */
typedef struct anydev_lease_options {
  size_t size;
  /* How long to wait for GPUs that are in use; it may be INFINITY. */
  double wait_seconds;
  /* What all users see as the holder's command. */
  const char* label;
  /* Both are called on the thread that waits. The first gets what is in the way: when the wait begins and, at times,
   * if that has changed. The second is called several times a second, and ends the wait by returning false. */
  void (*on_wait)(const char* obstacles, void* context);
  bool (*keep_waiting)(void* context);
  void* context;
  /* Also take a card on which others compute without a lease. */
  bool share;
} anydev_lease_options;

typedef struct anydev_lease_info {
  const anydev_placement* placement;
  /* To set for a child that is to run under the lease: those of "env", and one that lets it lease these cards again. */
  const anydev_setting* const* variables;
  size_t variable_count;
} anydev_lease_info;

typedef struct anydev_lease anydev_lease;

/* Chooses and claims in one step. Null `request` and `options` are the defaults. It fails with "busy" or
 * "insufficient_memory" when the wait is over. */
anydev_error* anydev_lease_acquire(const anydev_request* request, const anydev_lease_options* options,
                                   anydev_lease** lease);
const anydev_lease_info* anydev_lease_get(const anydev_lease* lease);
/* False for NULL, in a forked child, and for the CPU, which is never leased. */
bool anydev_lease_is_held(const anydev_lease* lease);
/* For a launcher that is about to call `exec`: the lease then lasts until this process has ended. */
anydev_error* anydev_lease_hold_across_exec(anydev_lease* lease);
/* Ends the lease, as the end of the process does. */
void anydev_lease_free(anydev_lease* lease);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
