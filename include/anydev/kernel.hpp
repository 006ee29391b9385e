#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <anydev/detail/parameters.hpp>
#include <anydev/kernel_options.hpp>

namespace anydev {
namespace detail {

/// A kernel without its parameters' types.
struct KernelDefinition {
  using Erased = void (*)();

  std::string name;
  KernelOptions options;
  ir::Location where;
  Erased body;
  /// Declares the parameters, then calls `body` with them.
  void (*trace)(Erased body, const std::byte* config);
};

/// The one parameter of what is no kernel at all.
struct NoKernel {};
template <>
struct Parameter<NoKernel> : RefusedParameter<NoKernel> {};

template <class Body>
struct SignatureOf : std::type_identity<void(NoKernel)> {};
template <class... P, bool Nothrow>
struct SignatureOf<void (*)(P...) noexcept(Nothrow)> : std::type_identity<void(P...)> {};
template <class Closure, class... P, bool Nothrow>
struct SignatureOf<void (Closure::*)(P...) const noexcept(Nothrow)> : std::type_identity<void(P...)> {};
template <class Closure>
  requires requires { &Closure::operator(); }
struct SignatureOf<Closure> : SignatureOf<decltype(&Closure::operator())> {};

}  // namespace detail

template <class Signature>
class Kernel;

/// A named function in the kernel language: `const Kernel scale{"scale", [](k::F32 a, k::InOut<float> x) { ... }};`.
///
/// The body is run on the host, once for each device, block shape and configuration, to record what a thread does.
/// It captures nothing, and must not read global state that changes. Making a `Kernel` compiles nothing.
template <class... P>
class Kernel<void(P...)> {
 public:
  using Arguments = detail::PackedArguments<std::remove_cvref_t<P>...>;

  template <class Body>
  Kernel(std::string name, Body body, KernelOptions options = {}, ir::Location where = ir::Location::here())
      : definition_{std::move(name), options, where, erase(body), &trace} {}

  const std::string& name() const { return definition_.name; }
  const detail::KernelDefinition& definition() const { return definition_; }

 private:
  using Function = void (*)(P...);
  using Erased = detail::KernelDefinition::Erased;

  template <class Body>
  static Erased erase(Body body) {
    constexpr bool captures_nothing = std::is_convertible_v<Body, Function>;
    constexpr bool is_kernel = !std::is_same_v<Function, void (*)(detail::NoKernel)>;
    static_assert(is_kernel,
                  "a kernel is a function or lambda that returns void, and whose parameters' types are written out; it "
                  "stores its results in a k::Out");
    static_assert(captures_nothing || !is_kernel,
                  "a kernel captures nothing: pass run-time values as arguments, and specialise it with k::Config");
    if constexpr (captures_nothing) return reinterpret_cast<Erased>(static_cast<Function>(body));
    return nullptr;
  }

  static void trace(Erased body, [[maybe_unused]] const std::byte* config) {
    [[maybe_unused]] detail::Cursor cursor;
    // Braces fix the order of evaluation.
    std::tuple<std::remove_cvref_t<P>...> parameters{
        detail::Parameter<std::remove_cvref_t<P>>::declare(cursor, config)...};
    std::apply(reinterpret_cast<Function>(body), parameters);
  }

  detail::KernelDefinition definition_;
};

template <class Body>
Kernel(std::string, Body, KernelOptions = {}) -> Kernel<typename detail::SignatureOf<Body>::type>;

}  // namespace anydev
