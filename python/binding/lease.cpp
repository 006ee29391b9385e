#include "interpreter.hpp"

namespace anydev::python {
namespace {

// Only `release` ends the lease. Were the collector to do it, a program that kept just the placement, or its tensors,
// would lose the card without a sign.
class Claim {
 public:
  explicit Claim(Lease lease) : lease_(new Lease(std::move(lease))) {}

  const Lease& lease() const {
    if (lease_ == nullptr) throw Error(Reason::invalid_argument, "the lease has been released");
    return *lease_;
  }
  bool held() const { return lease_ != nullptr && lease_->held(); }
  void release() { delete std::exchange(lease_, nullptr); }

 private:
  Lease* lease_;
};

void run_signal_handlers() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

using OnWait = nb::typed<nb::callable, nb::object(nb::str)>;

Claim claim(const Request& request, double wait, bool share, const std::string& label,
            const std::optional<OnWait>& on_wait) {
  LeaseOptions options{.wait = Seconds(wait), .share = share, .label = label};
  if (on_wait) options.on_wait = [&](const std::string& obstacles) { run_with_gil([&] { (*on_wait)(obstacles); }); };
  options.keep_waiting = [] {
    run_with_gil(run_signal_handlers);
    return true;
  };
  Lease taken = without_gil([&] { return lease(request, options); });
  // Raised any later, a pending KeyboardInterrupt would leave a lease that nobody can release.
  run_signal_handlers();
  return Claim(std::move(taken));
}

}  // namespace

void bind_lease(nb::module_& module) {
  nb::class_<Claim>(module, "Claim")
      .def("placement", [](const Claim& self) { return self.lease().placement(); })
      .def("environment", [](const Claim& self) { return self.lease().environment(); })
      .def("held", &Claim::held)
      .def("release", &Claim::release);
  module.def("claim", claim, "request"_a, "wait"_a, "share"_a, "label"_a, "on_wait"_a.none());
}

}  // namespace anydev::python
