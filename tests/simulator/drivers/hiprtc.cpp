// libhiprtc.so. The runtime compiles the text, for the host, when it loads it.

#include <algorithm>
#include <mutex>

#include "cuda_activity.hpp"
#include "description.hpp"
#include "hip_code_object.hpp"

namespace {

struct Program {
  std::string text;
  std::string code = {};
  std::string log = {};
};

constexpr int compilation_failed = 6;

simulated::cuda::Activity activity;

int note(const char* symbol) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return activity.note(symbol);
}

}  // namespace

extern "C" {

simulated::cuda::Activity* hiprtcSimulatedActivity() { return &activity; }

int hiprtcCreateProgram(Program** program, const char* text, const char* /*name*/, int /*headers*/,
                        const char** /*contents*/, const char** /*names*/) {
  if (const int injected = note(__func__)) return injected;
  simulated::record("hiprtc create");
  *program = new Program{text};
  return 0;
}

int hiprtcDestroyProgram(Program** program) {
  simulated::record("hiprtc destroy");
  delete *program;
  return 0;
}

int hiprtcCompileProgram(Program* program, int count, const char** given) {
  if (const int injected = note(__func__)) return injected;
  const std::vector<std::string> options(given, given + count);
  const std::string refused = simulated::machine().text("hiprtc.refuses");
  const std::string prefix = "--offload-arch=";
  const auto target = std::ranges::find_if(options, [&](const auto& option) { return option.starts_with(prefix); });
  if (std::ranges::count(options, refused) != 0) program->log = "unsupported option '" + refused + "'";
  if (std::ranges::count(options, "-ffp-contract=off") == 0) program->log = "only unfused arithmetic is simulated";
  if (target == options.end()) program->log = "the current device's target is not simulated";
  if (!program->log.empty()) return compilation_failed;
  program->code = simulated::hip::code_object(target->substr(prefix.size()), simulated::miscompiled(program->text));
  return 0;
}

int hiprtcGetProgramLogSize(Program* program, std::size_t* size) {
  if (const int injected = note(__func__)) return injected;
  *size = program->log.size();
  return 0;
}

int hiprtcGetProgramLog(Program* program, char* log) {
  if (const int injected = note(__func__)) return injected;
  std::ranges::copy(program->log, log);
  return 0;
}

int hiprtcGetCodeSize(Program* program, std::size_t* size) {
  if (const int injected = note(__func__)) return injected;
  *size = program->code.size();
  return 0;
}

int hiprtcGetCode(Program* program, char* code) {
  if (const int injected = note(__func__)) return injected;
  std::ranges::copy(program->code, code);
  return 0;
}

}  // extern "C"
