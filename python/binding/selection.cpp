#include "interpreter.hpp"
#include "record.hpp"
#include "selection/grammar.hpp"

namespace anydev::python {
namespace {

using Words = std::vector<std::string>;

void make_engine(Engine& unmade, const std::optional<std::string>& name, const std::optional<std::string>& kind,
                 const Words& runtimes, const Words& architectures, const Words& dtypes) {
  Engine engine = kind ? engine_for(parse_engine_kind(*kind)) : Engine();
  if (name) engine.name = *name;
  for (const std::string& word : runtimes) engine.runtimes.push_back(parse_any_runtime(word));
  engine.architectures = architectures;
  if (!dtypes.empty()) engine.dtypes.clear();
  for (const std::string& word : dtypes) engine.dtypes.push_back(parse_dtype(word));
  new (&unmade) Engine(std::move(engine));
}

void make_request(Request& unmade, const std::string& text, const std::string& dtype,
                  const std::optional<std::string>& trained_in, const std::string& units, const std::string& min_memory,
                  std::int64_t count, const std::optional<Features>& needs, const std::optional<Engine>& engine) {
  if (count < 0) throw Error(Reason::invalid_argument, "the count is negative", "ask for at least one device");
  Request request(text);
  request.dtype = parse_dtype_choice(dtype);
  if (trained_in) request.trained_in = parse_dtype(*trained_in);
  request.units = parse_compute_units(units);
  request.min_memory = parse_memory_size(min_memory);
  request.count = count;
  if (needs) request.needs = *needs;
  if (engine) request.engine = *engine;
  new (&unmade) Request(std::move(request));
}

void bind_request(nb::module_& module) {
  bind_record(module, "Engine", "What an engine was built for. An empty list allows anything.",
              Field{"name", &Engine::name, "For messages, such as `this PyTorch`."},
              Field{"runtimes", &Engine::runtimes, "The CPU need not be listed."},
              Field{"architectures", &Engine::architectures, "Such as `sm_86`, `compute_90` or `gfx1030`."},
              Field{"dtypes", &Engine::dtypes, "`auto` picks among these, and f32."},
              Field{"kind", &Engine::kind, "If set, only devices that can be handed off to it are chosen."})
      .def("__init__", make_engine, "name"_a = nb::none(), nb::kw_only(), "kind"_a = nb::none(),
           "runtimes"_a = nb::tuple(), "architectures"_a = nb::tuple(), "dtypes"_a = nb::tuple());

  bind_record(module, "Request", "What `select` was asked.", Field{"text", &Request::text},
              Field{"dtype", &Request::dtype, "None for `auto`."}, Field{"trained_in", &Request::trained_in},
              Field{"units", &Request::units}, Field{"min_memory", &Request::min_memory},
              Field{"count", &Request::count}, Field{"needs", &Request::needs}, Field{"engine", &Request::engine})
      .def("__init__", make_request, "text"_a, nb::kw_only(), "dtype"_a, "trained_in"_a.none(), "units"_a,
           "min_memory"_a, "count"_a, "needs"_a.none(), "engine"_a.none());

  module.def(
      "check_request", [](const std::string& text) { selection::parse_items(text, {}, linked_runtimes()); }, "text"_a);
  module.def("parse_dtype_choice", [](const std::string& text) { return parse_dtype_choice(text); }, "text"_a);
}

void bind_placement(nb::module_& module) {
  bind_record(module, "RunnerUp", "A device that fits the request, but is not the best that does.",
              Field{"device", &RunnerUp::device}, Field{"name", &RunnerUp::name}, Field{"why", &RunnerUp::why});

  bind_record(module, "Placement", "Where to run, in what dtype, and why.", Field{"device", &Placement::device},
              Field{"devices", &Placement::devices, "As many as the request's count; `device` is the first."},
              Field{"dtype", &Placement::dtype}, Field{"info", &Placement::info, "Describes `device`."},
              Field{"why", &Placement::why}, Field{"skipped", &Placement::skipped, "What was passed over."},
              Field{"runners_up", &Placement::runners_up},
              Field{"notes", &Placement::notes, "Such as that the dtype asked for is emulated."},
              Field{"lost_gpu", &Placement::lost_gpu, "What kept `auto` from a GPU that is present."},
              Field{"request", &Placement::request},
              Field{"inventory", &Placement::inventory, "The CPU, and the runtimes that had to be asked."})
      .def(nb::init<const Placement&>())
      .def_prop_ro("degraded", &Placement::degraded, "A GPU is present, yet `auto` fell to the CPU.")
      .def("__str__", &Placement::summary);

  nb::class_<Report>(module, "Report")
      .def_ro("placement", &Report::placement)
      .def_ro("skipped", &Report::skipped)
      .def_prop_ro(
          "error", [](const Report& report) { return report.error ? to_python(*report.error) : nb::none(); },
          nb::sig("def error(self) -> anydev._errors.Error | None"));
}

}  // namespace

void bind_selection(nb::module_& module) {
  bind_request(module);
  bind_placement(module);
  module.def(
      "select",
      [](const Request& request, const Inventory* inventory) {
        return inventory != nullptr ? select(request, *inventory) : without_gil([&] { return select(request); });
      },
      "request"_a, "inventory"_a.none());
  module.def(
      "explain",
      [](const Request& request, const Inventory* inventory) {
        return inventory != nullptr ? explain(request, *inventory) : without_gil([&] { return explain(request); });
      },
      "request"_a, "inventory"_a.none());
}

}  // namespace anydev::python
