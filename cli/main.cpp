#include <CLI/CLI.hpp>

#include <cstdio>

#include "commands.hpp"
#include "output.hpp"

namespace anydev::cli {
namespace {

constexpr const char* request_help = R"(A request lists items in order of preference, such as cuda:1,gpu,cpu:
  auto                  the best GPU (or this rank's), else the CPU; or what ANYDEV_DEVICE says
  gpu, gpu:N            the best GPU; number N on its runtime
  discrete, integrated  the best GPU of that class
  cuda, vulkan, ...     the best GPU on that runtime or API
  cuda:0, cpu, ...      exactly that device, as `anydev list` names it
  GPU-<uuid>, pci:<id>  that physical card)";

CLI::App* add_select(CLI::App& app, SelectOptions& options) {
  CLI::App* select = app.add_subcommand("select", "Print the device that a request gets");
  select->footer(request_help);
  const auto add = [&](const char* flag, auto& target, const char* type, const char* help) {
    return select->add_option(flag, target, help)->type_name(type);
  };
  add("request", options.request, "", "What to run on (default: auto)");
  add("--dtype", options.dtype, "DTYPE", "auto, f32, f16 or bf16");
  add("--trained-in", options.trained_in, "DTYPE", "The dtype that the model was trained in");
  add("--units", options.units, "UNITS", "cpu_only, cpu_and_gpu, cpu_and_neural_engine or all");
  add("--min-memory", options.min_memory, "SIZE", "Least free memory, such as 8GiB");
  add("--count", options.count, "N", "How many devices; all or nothing");
  add("--needs", options.needs, "LIST", "Any of f64,atomics64,block=N,shared=SIZE,buffer=SIZE")
      ->delimiter(',')
      ->allow_extra_args(false);
  add("--for", options.engine, "ENGINE", "Choose for, and print for: torch, jax, onnxruntime, llama.cpp or env");
  add("--inventory", options.inventory, "FILE", "Choose from a saved `anydev list --json`; - is standard input");
  select->add_flag("--explain", options.explain, "Add each candidate's verdict");
  select->add_flag("--json", options.json, "Print JSON");
  return select;
}

CLI::App* add_exec(CLI::App& app, ExecOptions& options) {
  CLI::App* exec = app.add_subcommand("exec", "Lease GPUs, and run a command that sees only them");
  exec->footer(
      "The command follows the flags: anydev exec --count 2 --wait -- python train.py\n"
      "Exit status: the command's; or 125 no lease or bad usage, 126 it cannot run, 127 it was not found.");
  exec->add_option("--device", options.request, "As for `select` (default: auto)")->type_name("REQUEST");
  exec->add_option("--count", options.count, "How many GPUs; all or nothing")->type_name("N");
  exec->add_option("--min-memory", options.min_memory, "Least free memory, such as 8GiB")->type_name("SIZE");
  exec->add_flag("--wait", options.wait, "Wait until the GPUs are free");
  exec->add_option("--timeout", options.timeout, "Wait no longer than this, such as 90s or 2h")->type_name("TIME");
  exec->add_flag("--share", options.share, "Also take a card on which others compute without a lease");
  return exec;
}

// Where the flags of `exec` end. What follows must not pass through the parser, which would split "[a,b]".
int end_of_flags(const CLI::App& exec, int argc, char** argv) {
  int at = 2;
  while (at < argc && argv[at][0] == '-' && argv[at] != std::string_view("--")) {
    const CLI::Option* option = exec.get_option_no_throw(argv[at]);
    at += option != nullptr && option->get_expected_min() > 0 ? 2 : 1;
  }
  return std::min(at, argc);
}

int run(int argc, char** argv) {
  CLI::App app("Finds the right compute device, and says why.", "anydev");
  app.set_version_flag("--version", "anydev " ANYDEV_VERSION);
  app.footer("Exit status: 0 done, 1 no device fits, 2 bad usage.");
  app.require_subcommand(0, 1);

  bool list_json = false;
  CLI::App* list = app.add_subcommand("list", "Show every device, best first, and what could not be reached");
  list->add_flag("--json", list_json, "Print JSON, which `select --inventory` can replay");
  SelectOptions select_options;
  const CLI::App* select = add_select(app, select_options);
  const CLI::App* doctor = app.add_subcommand("doctor", "Check drivers and devices, and say how to fix what is wrong");
  ExecOptions exec_options;
  const CLI::App* exec = add_exec(app, exec_options);
  const bool is_exec = argc > 1 && argv[1] == exec->get_name();
  if (is_exec) {
    const int end = end_of_flags(*exec, argc, argv);
    const bool has_dashes = end < argc && argv[end] == std::string_view("--");
    exec_options.command.assign(argv + end + (has_dashes ? 1 : 0), argv + argc);
    argc = end;
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    print_note(std::string(error.what()) + "; see `anydev --help`");
    return is_exec ? status_exec_failed : status_bad_usage;
  }

  if (doctor->parsed()) return run_doctor();
  if (exec->parsed()) return run_exec(exec_options);
  if (list->parsed()) return run_list(list_json);
  if (select->parsed()) return run_select(select_options);
  std::fputs(app.help().c_str(), stderr);
  return status_bad_usage;
}

}  // namespace
}  // namespace anydev::cli

int main(int argc, char** argv) {
  using namespace anydev::cli;
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    print_note("the result could not be written to standard output");
  } catch (const anydev::Error& error) {
    return report_error(error);
  } catch (const std::exception& error) {
    print_note(error.what());
  }
  return status_no_device;
}
