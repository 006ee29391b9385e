#include "interpreter.hpp"

#include <chrono>
#include <exception>
#include <thread>
#include <utility>

namespace anydev::python {
namespace {

/// This thread's state, while it has let go of the lock here.
thread_local PyThreadState* released = nullptr;

// Before 3.14, Python ends a daemon thread that asks for the lock during shutdown by unwinding its stack, which would
// abort the process. Later versions leave the thread waiting, and so does this.
template <class Take>
auto take_gil(Take take) {
  try {
    return take();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void take_gil_back() {
  take_gil([] { PyEval_RestoreThread(std::exchange(released, nullptr)); });
}

std::exception_ptr failure_of(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised = to_python(error);
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void log_in_python(std::string_view message) {
  run_with_gil([&] {
    // Importing `logging` takes longer than choosing, and until it is imported nobody listens.
    if (!nb::borrow<nb::dict>(PyImport_GetModuleDict()).contains("logging")) return;
    nb::module_::import_("logging").attr("getLogger")("anydev").attr("info")(base::printable(message));
  });
}

}  // namespace

void run_without_gil(const std::function<void()>& work) {
  released = PyEval_SaveThread();
  const std::exception_ptr failure = failure_of(work);
  take_gil_back();
  if (failure) std::rethrow_exception(failure);
}

void run_with_gil(const std::function<void()>& work) {
  std::exception_ptr failure;
  if (released != nullptr) {
    // Not PyGILState_Ensure, which crashes if the interpreter has ended meanwhile.
    take_gil_back();
    failure = failure_of(work);
    released = PyEval_SaveThread();
  } else if (Py_IsInitialized() != 0) {
    const PyGILState_STATE state = take_gil(PyGILState_Ensure);
    failure = failure_of(work);
    PyGILState_Release(state);
  }
  if (failure) std::rethrow_exception(failure);
}

nb::object to_python(const Error& error) {
  const char* type = error.reason() == Reason::invalid_argument ? "InvalidArgument" : "Error";
  nb::object result = nb::module_::import_("anydev._errors").attr(type)(error.what());
  result.attr("reason") = error.reason();
  result.attr("detail") = error.detail();
  result.attr("remedy") = error.remedy();
  result.attr("runtime") = error.runtime();
  result.attr("available") = error.available();
  result.attr("cause") = error.cause();
  return result;
}

void connect_to_interpreter() {
  nb::register_exception_translator(raise_in_python);
  // With that variable the library writes to standard error itself.
  if (!base::is_switched_on("ANYDEV_LOG")) set_log_callback(log_in_python);
}

}  // namespace anydev::python
