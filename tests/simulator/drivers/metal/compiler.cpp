// From MSL to a pipeline: the text is compiled for the host, and called as its parameters' attributes say.

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "simulator/drivers/metal/objects.hpp"

namespace simulated::metal {
namespace {

struct CompileOptions final : Body {
  static constexpr const char* kind = "MTLCompileOptions";
  CompileOptions() {
    on("init", [] { return self(); });
    on("setLanguageVersion:", [this](UInteger version) { language = version; });
    on("setFastMathEnabled:", [this](bool is_on) { fast_maths = fast_functions = is_on; });
    if (macos_version() < 15) return;
    on("setMathMode:", [this](std::int64_t mode) { fast_maths = mode != 0; });
    on("setMathFloatingPointFunctions:", [this](std::int64_t which) { fast_functions = which == 0; });
  }

  UInteger language = 0;
  bool fast_maths = true;
  bool fast_functions = true;
};

struct Function final : Body {
  static constexpr const char* kind = "MTLFunction";
  explicit Function(Shader compiled) : shader(std::move(compiled)) {}
  Shader shader;
};

struct Library final : Body {
  static constexpr const char* kind = "MTLLibrary";
  explicit Library(const Shader& shader) {
    on("newFunctionWithName:",
       [shader](Object* name) { return as<String>(name).text == shader.name ? make<Function>(shader) : nullptr; });
  }
};

Shader compile(const std::string& source) {
  static const std::regex heading(R"(^(?:\[\[max_total_threads_per_threadgroup\((\d+)\)\]\]\s*)?kernel void (\w+)\()");
  static const std::regex parameter(R"(^\s*([\w *]+) \w+ \[\[(\w+)(?:\((\d+)\))?\]\](?:,|\) \{))");
  const std::map<std::string, std::string> built_ins{
      {"threadgroup", "(ulong)simulated_thread->shared"},
      {"thread_index_in_threadgroup", "simulated_thread->rank"},
      {"thread_index_in_simdgroup", "(simulated_thread->rank % simulated_thread->wave_size)"},
      {"threadgroup_position_in_grid", "as_type<uint3>(*(const uint3*)simulated_thread->block)"}};

  std::smatch match;
  const auto start = source.begin() + static_cast<std::ptrdiff_t>(
                                          std::min({source.find("[[max"), source.find("kernel void"), source.size()}));
  if (!std::regex_search(start, source.end(), match, heading)) throw std::runtime_error("there is no kernel function");
  const UInteger max_threads = match[1].matched ? std::stoul(match[1]) : 1024;
  const std::string name = match[2];
  std::set<UInteger> indices;
  std::string arguments;
  while (std::regex_search(match[0].second, source.end(), match, parameter, std::regex_constants::match_continuous)) {
    const bool is_buffer = match[2] == "buffer";
    if (is_buffer && (std::stoul(match[3]) > 30 || !indices.insert(std::stoul(match[3])).second))
      throw std::runtime_error("a buffer's index is above 30, or is taken");
    arguments += fmt::format("{}({}){}", arguments.empty() ? "" : ", ", match.str(1),
                             is_buffer ? "((const ulong*)table)[" + match.str(3) + "]" : built_ins.at(match[2]));
  }
  const std::string entry =
      fmt::format("extern \"C\" void simulated_entry(const void* table) {{ {}({}); }}\n", name, arguments);
  // On the host, "threadgroup" can be only a qualifier.
  static const std::regex attribute(R"(\[\[threadgroup\(0\)\]\])");
  return {gpu::Program(std::regex_replace(source, attribute, "") + entry), name, indices, max_threads};
}

UInteger number_or(const Section& card, const char* key, UInteger usual) {
  return card.number(key) != 0 ? card.number(key) : usual;
}

}  // namespace

Object* new_compile_options() { return make<CompileOptions>(); }

Object* new_library(Object* source, Object* options, Object** error) {
  const auto& given = as<CompileOptions>(options);
  // The host's compiler is asked for neither, so what they would do to the results has to be refused here.
  require(!given.fast_maths && !given.fast_functions, "fast maths is on");
  require(given.language >= 0x20003, "buffers of 64-bit integers need version 2.3 of the language");
  const std::string& text = as<String>(source).text;
  try {
    return make<Library>(compile(miscompiled(text)));
  } catch (const std::exception& failure) {
    *error = new_error(failure.what());
    return nullptr;
  }
}

Pipeline::Pipeline(const Section& card, Object* function)
    : shader(as<Function>(function).shader),
      max_threads(std::min(shader.max_threads, number_or(card, "max_threads", 1024))),
      simd_width(number_or(card, "simd_width", 32)),
      flushes_subnormals(card.number("family") != 0) {
  on("maxTotalThreadsPerThreadgroup", [this] { return max_threads; });
  on("threadExecutionWidth", [this] { return simd_width; });
}

}  // namespace simulated::metal
