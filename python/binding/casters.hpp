#pragma once

// How values cross between C++ and Python.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <anydev/device.hpp>

#include "base/text.hpp"

namespace nanobind::detail {

/// Arguments and variables need not be UTF-8, so text crosses as it does in `sys.argv` and `os.environ`.
template <>
struct type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (!isinstance<str>(source)) return false;
    const auto encoded = steal<bytes>(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(encoded.c_str(), encoded.size());
    return true;
  }

  static handle from_cpp(const std::string& source, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(source.data(), static_cast<Py_ssize_t>(source.size()), "surrogateescape");
  }
};

/// An enum crosses as the word that JSON uses.
template <class Enum, Enum last, descr type_name>
struct WordCaster {
  NB_TYPE_CASTER(Enum, type_name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    std::string_view word;
    const auto named = try_cast(source, word) ? anydev::base::enum_named(word, last) : std::nullopt;
    if (named) value = *named;
    return named.has_value();
  }

  static handle from_cpp(Enum source, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    const std::string_view word = anydev::to_string(source);
    return PyUnicode_FromStringAndSize(word.data(), static_cast<Py_ssize_t>(word.size()));
  }
};

#define ANYDEV_CROSSES_AS_WORD(Enum, last, python_type) \
  template <>                                           \
  struct type_caster<anydev::Enum> : WordCaster<anydev::Enum, anydev::Enum::last, const_name(python_type)> {}

ANYDEV_CROSSES_AS_WORD(Runtime, cpu, "typing.Literal['cuda', 'hip', 'metal', 'wgpu', 'cpu']");
ANYDEV_CROSSES_AS_WORD(DType, bf16, "typing.Literal['f32', 'f16', 'bf16']");
ANYDEV_CROSSES_AS_WORD(Support, emulated, "typing.Literal['native', 'slow', 'emulated']");
ANYDEV_CROSSES_AS_WORD(DeviceClass, software,
                       "typing.Literal['discrete', 'integrated', 'virtual', 'other', 'cpu', 'software']");
ANYDEV_CROSSES_AS_WORD(ComputeUnits, all, "typing.Literal['cpu_only', 'cpu_and_gpu', 'cpu_and_neural_engine', 'all']");
ANYDEV_CROSSES_AS_WORD(EngineKind, environment, "typing.Literal['torch', 'jax', 'onnxruntime', 'llama.cpp', 'env']");
ANYDEV_CROSSES_AS_WORD(Reason, kernel_fault, "str");

#undef ANYDEV_CROSSES_AS_WORD

}  // namespace nanobind::detail
