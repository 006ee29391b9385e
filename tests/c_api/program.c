/* The C API as a C program meets it. It runs on any machine, and frees all that it is given. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <anydev/anydev.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define SAME(left, right) EXPECT(strcmp(left, right) == 0)
#define WORKS(call) ends_with(call, "", __LINE__)
#define FAILS(call, reason) ends_with(call, reason, __LINE__)
#define REFUSED(call) FAILS(call, "invalid_argument")

static void expect(bool holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, what);
  exit(1);
}

static void ends_with(anydev_error* error, const char* reason, int line) {
  expect(strcmp(error != NULL ? error->reason : "", reason) == 0, error != NULL ? error->message : "no error", line);
  anydev_error_free(error);
}

static const char machine[] =
    "{\"format\": 1, \"devices\": ["
    " {\"name\": \"Big\", \"class\": \"discrete\", \"routes\": [\"cuda:0\", \"vulkan:0\"], \"pci\": \"0000:c1:00.0\","
    "  \"architecture\": \"sm_90\", \"memory\": {\"total\": 2000, \"free\": 0}, \"dtypes\": {\"f16\": \"native\"}},"
    " {\"name\": \"Small\", \"class\": \"discrete\", \"routes\": [\"cuda:1\"], \"pci\": \"0000:0a:00.0\","
    "  \"architecture\": \"sm_75\", \"memory\": {\"total\": 1000}, \"dtypes\": {\"f16\": \"native\"}},"
    " {\"name\": \"Host\", \"class\": \"cpu\", \"routes\": [\"cpu\"], \"threads\": 6}],"
    " \"problems\": [{\"subject\": \"hip\", \"reason\": \"no_driver\"}]}";

static void names_and_words(void) {
  anydev_device_id id;
  char* name;
  WORKS(anydev_device_to_id("hip:3", &id));
  EXPECT(id.type_id == 0x20 && id.index_id == 3);
  WORKS(anydev_device_from_id(id, &name));
  SAME(name, "hip:3");
  anydev_string_free(name);
  id.type_id = 0xE0;
  REFUSED(anydev_device_from_id(id, &name));
  EXPECT(name == NULL);

  const char* dtype;
  WORKS(anydev_select_dtype(NULL, "cpu", NULL, &dtype));
  SAME(dtype, "f32");
  WORKS(anydev_select_dtype("half", "cpu", "bf16", &dtype));
  SAME(dtype, "f16");
  uint64_t bytes;
  WORKS(anydev_parse_memory_size("8 GiB", &bytes));
  EXPECT(bytes == UINT64_C(8) << 30);
  const int64_t shape[] = {2, 3};
  const int64_t strides[] = {3, 1};
  bool can;
  WORKS(anydev_device_can_read_tensor("cuda:0", shape, strides, 2, &can));
  EXPECT(can);
  WORKS(anydev_device_can_read_tensor("cpu", NULL, NULL, 0, &can));
}

static void count_message(const char* message, void* count) { *(int*)count += strncmp(message, "cpu (", 5) == 0; }

static void this_machine(void) {
  anydev_inventory* inventory;
  char* json;
  WORKS(anydev_discover(&inventory));
  EXPECT(anydev_inventory_get(inventory)->device_count > 0);
  WORKS(anydev_inventory_to_json(inventory, &json));
  anydev_inventory_free(inventory);
  EXPECT(strstr(json, "asked in this process") == NULL);
  WORKS(anydev_inventory_from_json(json, strlen(json), &inventory));
  anydev_string_free(json);
  anydev_inventory_free(inventory);

  const anydev_request request = {.size = sizeof request, .text = "cpu"};
  anydev_placement* placement;
  int messages = 0;
  WORKS(anydev_set_log_callback(count_message, &messages));
  WORKS(anydev_select(&request, NULL, &placement));
  EXPECT(anydev_placement_get(placement)->info->threads >= 1);
  anydev_placement_free(placement);
  WORKS(anydev_set_log_callback(NULL, NULL));
  WORKS(anydev_select(&request, NULL, &placement));
  anydev_placement_free(placement);
  EXPECT(messages == 1);
}

static void leasing(void) {
  const anydev_request request = {.size = sizeof request, .text = "cpu"};
  anydev_lease_options options = {.size = sizeof options, .wait_seconds = -1};
  anydev_lease* lease;
  REFUSED(anydev_lease_acquire(&request, &options, &lease));
  WORKS(anydev_lease_acquire(&request, NULL, &lease));
  SAME(anydev_placement_get(anydev_lease_get(lease)->placement)->device, "cpu");
  EXPECT(!anydev_lease_is_held(lease));
  WORKS(anydev_lease_hold_across_exec(lease));
  anydev_lease_free(lease);

  REFUSED(anydev_lease_acquire(&request, NULL, NULL));
  REFUSED(anydev_lease_hold_across_exec(NULL));
  EXPECT(!anydev_lease_get(NULL) && !anydev_lease_is_held(NULL));
  anydev_lease_free(NULL);
}

static void listing(const anydev_inventory* inventory) {
  const anydev_inventory_info* info = anydev_inventory_get(inventory);
  EXPECT(info->device_count == 3 && info->devices[3] == NULL);
  EXPECT(info->devices[0]->free_memory == 0 && info->devices[1]->free_memory == ANYDEV_UNKNOWN);
  SAME(info->devices[0]->routes[1]->device, "vulkan:0");
  SAME(info->devices[0]->uuid, "");
  SAME(info->problems[0]->reason, "no_driver");
}

static void choosing(const anydev_inventory* inventory) {
  anydev_placement* placement;
  WORKS(anydev_select(NULL, inventory, &placement));
  const anydev_placement_info* info = anydev_placement_get(placement);
  SAME(info->device, "cuda:0");
  SAME(info->dtype, "f16");
  SAME(info->runners_up[0]->name, "Small");
  EXPECT(info->lost_gpu == NULL);
  anydev_placement_free(placement);

  anydev_request request = {.size = sizeof request, .engine_name = "my engine", .engine_runtimes = "cpu"};
  WORKS(anydev_select(&request, inventory, &placement));
  EXPECT(strstr(anydev_placement_get(placement)->lost_gpu->detail, "my engine has no cuda") != NULL);
  anydev_placement_free(placement);

  request.engine_runtimes = "CUDA, hip";
  request.engine_architectures = "sm_75, gfx1030";
  request.engine_dtypes = "f32";
  WORKS(anydev_select(&request, inventory, &placement));
  SAME(anydev_placement_get(placement)->device, "cuda:1");
  SAME(anydev_placement_get(placement)->dtype, "f32");
  anydev_placement_free(placement);
}

static void explaining(const anydev_inventory* inventory) {
  anydev_request request = {.size = sizeof request, .text = "cuda:0", .min_memory = 500};
  anydev_placement* placement;
  anydev_report* report;
  char* json;
  FAILS(anydev_select(&request, inventory, &placement), "insufficient_memory");
  EXPECT(placement == NULL);
  WORKS(anydev_explain(&request, inventory, &report));
  EXPECT(anydev_report_get(report)->placement == NULL && anydev_report_get(report)->skipped_count == 1);
  SAME(anydev_report_get(report)->error->remedy, "stop what else uses it, or ask for less");
  anydev_report_free(report);

  request.text = "gpu";
  request.engine = "jax";
  WORKS(anydev_explain(&request, inventory, &report));
  SAME(anydev_placement_get(anydev_report_get(report)->placement)->device, "cuda:1");
  WORKS(anydev_report_to_json(report, &json));
  EXPECT(strstr(json, "\"platform\": \"cuda\"") != NULL);
  anydev_string_free(json);
  anydev_report_free(report);

  request.dtype = "f8";
  WORKS(anydev_explain(&request, inventory, &report));
  SAME(anydev_report_get(report)->error->reason, "invalid_argument");
  anydev_report_free(report);
}

static void handing_off(const anydev_inventory* inventory) {
  const anydev_request request = {.size = sizeof request, .count = 2};
  anydev_placement* placement;
  anydev_handoff *torch, *jax, *onnx, *llama, *child;
  WORKS(anydev_select(&request, inventory, &placement));
  REFUSED(anydev_hand_off(placement, "torch", 2, &torch));
  REFUSED(anydev_hand_off(placement, "tensorflow", 0, &torch));
  WORKS(anydev_hand_off(placement, "torch", 1, &torch));
  WORKS(anydev_hand_off(placement, "jax", 1, &jax));
  WORKS(anydev_hand_off(placement, "onnxruntime", 1, &onnx));
  WORKS(anydev_hand_off(placement, "llama.cpp", 0, &llama));
  WORKS(anydev_hand_off(placement, "env", 0, &child));

  const anydev_engine_device listed[] = {{sizeof *listed, "CUDA0", "0000:0a:00.0", NULL},
                                         {sizeof *listed, NULL, "0000:c1:00.0", NULL}};
  size_t position;
  WORKS(anydev_match_device(placement, 0, listed, 2, &position));
  EXPECT(position == 1);
  FAILS(anydev_match_device(placement, 0, NULL, 0, &position), "no_such_device");
  REFUSED(anydev_match_device(placement, 0, NULL, 2, &position));
  anydev_placement_free(placement);

  SAME(torch->device, "cuda:1");
  SAME(torch->dtype, "float16");
  SAME(torch->text, "cuda:0\ncuda:1");
  SAME(jax->platform, "cuda");
  EXPECT(jax->index == 1 && jax->provider_count == 0 && jax->providers[0] == NULL);
  SAME(onnx->providers[0]->options[0]->value, "1");
  EXPECT(onnx->provider_count == 2 && onnx->threads == 6);
  SAME(llama->arguments[1], "CUDA0,CUDA1");
  SAME(child->variables[2]->name, "CUDA_VISIBLE_DEVICES");
  SAME(child->variables[2]->value, "1,0");
  anydev_handoff* all[] = {torch, jax, onnx, llama, child};
  for (size_t at = 0; at < 5; ++at) anydev_handoff_free(all[at]);
}

static void sizes(const anydev_inventory* inventory) {
  struct {
    anydev_request known;
    uint64_t later;
  } grown = {.known = {.size = sizeof grown}};
  anydev_placement* placement;
  WORKS(anydev_select(&grown.known, inventory, &placement));
  anydev_placement_free(placement);
  grown.later = 1;
  REFUSED(anydev_select(&grown.known, inventory, &placement));
  grown.known.size = 0;
  REFUSED(anydev_select(&grown.known, inventory, &placement));
}

static void null_arguments(const anydev_inventory* inventory) {
  anydev_device_id id = {0, 0};
  anydev_inventory* other;
  anydev_handoff* handoff;
  const char* dtype;
  char* text;
  uint64_t bytes;
  size_t position;
  bool can;
  REFUSED(anydev_device_to_id(NULL, &id));
  REFUSED(anydev_device_to_id("cpu", NULL));
  REFUSED(anydev_device_from_id(id, NULL));
  REFUSED(anydev_device_can_read_tensor("cpu", NULL, NULL, 2, &can));
  REFUSED(anydev_best_device(NULL));
  REFUSED(anydev_refresh(NULL));
  REFUSED(anydev_select_dtype(NULL, NULL, NULL, &dtype));
  REFUSED(anydev_parse_memory_size(NULL, &bytes));
  REFUSED(anydev_discover(NULL));
  REFUSED(anydev_inventory_from_json(NULL, 5, &other));
  REFUSED(anydev_inventory_to_json(NULL, &text));
  REFUSED(anydev_select(NULL, inventory, NULL));
  REFUSED(anydev_explain(NULL, inventory, NULL));
  REFUSED(anydev_report_to_json(NULL, &text));
  REFUSED(anydev_hand_off(NULL, "torch", 0, &handoff));
  REFUSED(anydev_match_device(NULL, 0, NULL, 0, &position));
  EXPECT(!anydev_inventory_get(NULL) && !anydev_placement_get(NULL) && !anydev_report_get(NULL));
  anydev_string_free(NULL);
  anydev_error_free(NULL);
  anydev_inventory_free(NULL);
  anydev_placement_free(NULL);
  anydev_report_free(NULL);
  anydev_handoff_free(NULL);
}

int main(void) {
  names_and_words();
  this_machine();
  leasing();

  anydev_inventory* inventory;
  REFUSED(anydev_inventory_from_json(machine, 20, &inventory));
  WORKS(anydev_inventory_from_json(machine, strlen(machine), &inventory));
  listing(inventory);
  choosing(inventory);
  explaining(inventory);
  handing_off(inventory);
  sizes(inventory);
  null_arguments(inventory);
  anydev_inventory_free(inventory);
  puts(anydev_version());
  return 0;
}
