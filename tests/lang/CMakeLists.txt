anydev_test(lang_test SOURCES limits_test.cpp traps_test.cpp LIBRARIES anydev::anydev)

file(CONFIGURE OUTPUT preamble.hpp CONTENT [[
#include <anydev/anydev.hpp>
#include <cmath>
#include <iostream>
namespace k = anydev::lang;
using anydev::Buffer, anydev::Kernel;
struct Pair { int first, second; };
ANYDEV_STRUCT(Pair, first, second);
struct Unknown { int field; };
void scale(k::I32 factor, k::InOut<float> data);
template <class T, std::size_t> using Same = T;
template <class T, std::size_t... I> auto takes(std::index_sequence<I...>) -> typename Kernel<void(Same<T, I>...)>::Arguments;
template <class T, std::size_t Count> using Takes = decltype(takes<T>(std::make_index_sequence<Count>()));
]] @ONLY)

# Each compiler reads the preamble once, in a test that the others wait for.
set(compilers g++ clang++)
set(flags -std=c++23 -I${PROJECT_SOURCE_DIR}/include)
set(preamble_for_g++ -include preamble.hpp)
set(preamble_for_clang++ -include-pch preamble.pch)
add_test(NAME Refuses.Preamble/g++ COMMAND g++ ${flags} preamble.hpp -o preamble.hpp.gch)
add_test(NAME Refuses.Preamble/clang++ COMMAND ${path_of_clang++} ${flags} -fpch-instantiate-templates preamble.hpp -o preamble.pch)
foreach(compiler IN LISTS compilers)
  set_tests_properties(Refuses.Preamble/${compiler} PROPERTIES FIXTURES_SETUP preamble/${compiler})
endforeach()

# compiles(<name> <text> <command that runs the compiler>...)
function(compiles name text)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${text}" @ONLY)
  foreach(compiler IN LISTS compilers)
    add_test(NAME Refuses.${name}/${compiler}
      COMMAND ${ARGN} ${path_of_${compiler}} ${flags} ${preamble_for_${compiler}} -fsyntax-only ${name}.cpp)
    set_tests_properties(Refuses.${name}/${compiler} PROPERTIES FIXTURES_REQUIRED preamble/${compiler})
  endforeach()
endfunction()

set(parameters [[
  k::In<float> x, k::InOut<float> y, k::Out<float> out, k::InOut<Pair> pairs, k::U32 n,
  anydev::Client client, Buffer<float> floats, Buffer<int> ints, anydev::Tensor tensor, int host]])

# refuses(<name> <wrong statements> <right statements> <words of the error>)
function(refuses name wrong right words)
  compiles(${name} "void wrong(${parameters}) {\n${wrong}\n}\n" ${CMAKE_CURRENT_SOURCE_DIR}/refuses.sh "${words}")
  set(controls "${controls}void ${name}(${parameters}) { ${right} }\n" PARENT_SCOPE)
endfunction()

refuses(ACapture
  [[Kernel{"k", [host](k::Out<int> to) { to[0] = host; }};]]
  [[Kernel{"k", [](k::I32 value, k::Out<int> to) { to[0] = value; }};]]
  "captures nothing.*k::Config")
refuses(AssigningToAValue
  [[k::F32 sum = 0; for (auto i : k::range(n)) sum += x[i];]]
  [[k::Var<float> sum = 0; for (auto i : k::range(n)) sum += x[i];]]
  "cannot be assigned to: declare a variable, k::Var")
refuses(AssigningToANamedElement [[auto old = y[n]; old = 1;]] [[y[n] = 1;]] "cannot be assigned to")
refuses(AssigningToAFieldOfANamedElement [[auto pair = pairs[n]; pair.first = 1;]] [[pairs[n].first = 1;]]
  "cannot be assigned to")
refuses(StoringToAnInput [[x[n] = 1;]] [[out[n] = 1;]] "on an Out, InOut, Shared or Local")
refuses(ReadingAnOutput [[y[n] = out[n] + 1;]] [[out[n] = y[n] + 1;]] "cannot be read.*k::InOut")
refuses(AddingToAnOutput [[out[n] += 1;]] [[y[n] += 1;]] "cannot be read.*k::InOut")
refuses(CopyingWithinAnOutput [[out[n] = out[0];]] [[y[n] = y[0];]] "cannot be read.*k::InOut")
refuses(AValueWithoutOne [[k::F32 sum;]] [[k::Var<float> sum;]] "declare a k::Var")
refuses(IncrementingAValue [[n++;]] [[k::Var<unsigned> next = n; y[next++] = 1;]] "cannot be assigned to")
refuses(AHostSum [[float sum = 0; sum += x[0];]] [[k::Var<float> sum; sum += x[0];]] "host variable.*k::Var")
refuses(ANativeFor [[for (unsigned i = 0; i < n; ++i) y[i] = 1;]] [[for (auto i : k::range(n)) y[i] = 1;]]
  "cannot steer.*k::range")
refuses(AWhenInANativeIf [[if (k::when(n > 0)) y[0] = 1;]] [[if (host > 0) y[0] = 1;]] "write for .auto _ : k::when")
refuses(StandardMaths [[y[0] = std::sqrt(x[0]);]] [[y[0] = k::sqrt(x[0]) * std::sqrt(2);]] "write k::sqrt")
refuses(TheStandardMax [[y[0] = std::max(x[0], x[1]);]] [[y[0] = k::max(x[0], host > 0 ? x[1] : 0.0F);]] "k::max")
refuses(AStream [[std::cout << x[0];]] [[k::print("{} {}", host, x[0]);]] "k::print")
refuses(PrintingAVector [[k::print("{}", k::global_id());]] [[k::print("{}", k::global_id().x);]] "each field")
refuses(PointerArithmetic [[auto row = x + n;]] [[y[0] = x[n + 1];]] "not a pointer")
refuses(ASignedIndex [[k::I32 i = k::global_id().x;]] [[auto i = k::global_id().x;]] "conversion from.*Value<.*int")
refuses(ANativeIf [[if (n > 0) y[0] = 1;]] [[for (auto _ : k::when(n > 0)) y[0] = 1;]] "cannot steer.*k::when")
refuses(ANativeConditional [[y[0] = n > 0 ? 1 : 2;]] [[y[0] = k::select(n > 0, 1.0F, 2.0F);]] "cannot steer.*k::select")
refuses(AChoiceOfUnknownPrecision [[k::select(n > 0, 0.1, 0.2);]] [[k::select(n > 0, k::F64(0.1), 0.2);]] "which precision")
refuses(LogicalAnd [[k::exit_if(n > 0 && n < 9);]] [[k::exit_if((n > 0) & (n < 9));]] "cannot skip.*write a & b")
refuses(LogicalOr [[k::exit_if(n > 9 || host);]] [[k::exit_if((n > 9) | (host != 0));]] "cannot skip.*write a . b")
refuses(ALossyStore [[y[0] = n;]] [[y[0] = k::cast<float>(n);]] "could change it: write k::cast")
refuses(MixedTypes [[x[0] * n;]] [[x[0] * k::cast<float>(n);]] "neither operand's type holds the other")
refuses(AnIntegerTimesAFraction [[n * 0.5;]] [[k::cast<float>(n) * 0.5;]] "cannot be mixed with this constant")
refuses(AnAtomicOnANamedElement [[auto cell = y[0]; k::atomic_add(cell, 1);]] [[k::atomic_add(y[0], 1);]]
  "atomic's first argument")
refuses(AnUndeclaredStruct [[k::Var<Unknown> v;]] [[k::Var<Pair> v;]] "declare it with ANYDEV_STRUCT")
refuses(APointerAsConfiguration [[k::Config<int*> c(&host);]] [[k::Config<int> c(host);]] "a Config is a number")
refuses(AHostParameter [[Kernel{"k", [](int) {}};]] [[Kernel{"k", [](k::Config<int>) {}};]]
  "a kernel's parameters are values")
refuses(APointerParameter [[Kernel{"k", [](float*) {}};]] [[Kernel{"k", [](k::Out<float>) {}};]] "in place of pointers")
refuses(AReturnedValue [[Kernel{"k", [](k::F32 a) { return a * 2; }};]] [[Kernel{"k", [](k::F32) { return; }};]]
  "returns void.*k::Out")
refuses(TooManyBuffers [[sizeof(Takes<k::In<int>, 65>);]] [[sizeof(Takes<k::In<int>, 64>);]] "64 buffers")
refuses(TooManyValues [[sizeof(Takes<k::Vec4<double>, 65>);]] [[sizeof(Takes<k::Vec4<double>, 64>);]] "2 KiB")
refuses(TooLargeAConfiguration [[sizeof(Takes<k::Config<std::array<char, 16385>>, 1>);]]
  [[sizeof(Takes<k::Config<std::array<char, 16384>>, 1>);]] "16 KiB")
refuses(AGenericLambda [[Kernel{"k", [](auto) {}};]] [[Kernel{"k", [](k::F32) {}};]] "types are written out")

set(launch [[client.launch(Kernel("scale", scale), {.threads = 1},]])
refuses(TooFewArguments "${launch} 2);" "${launch} 2, floats);" "another number of arguments")
refuses(ABufferOfAnotherType "${launch} 2, ints);" "${launch} 2U, floats);" "Buffer of its own element type")
refuses(AVectorForABuffer "std::vector<float> data; ${launch} 2, data);"
  "std::vector<float> data; ${launch} 2, client.upload(data));" "client.upload")
refuses(APointerForABuffer "${launch} 2, &host);" "${launch} 2, floats);" "client.upload")
refuses(AFloatForAnInteger "${launch} 2.5, floats);" "${launch} 2L, floats);" "not the kernel parameter's")
refuses(ArgumentsOutOfOrder "${launch} floats, 2);" "${launch} host, floats);"
  "not the kernel parameter's|needs an anydev::Buffer")

refuses(AssigningToAView [[tensor[0] = tensor[1];]] [[tensor = tensor[1];]] "does not store into a view.*assign")
refuses(AHostParameterOfMap [[map([](float a) { return a; }, tensor);]] [[map([](k::F32 a) { return a; }, tensor);]]
  "a traced type such as k::F32")

compiles(NoneOfTheRightForms "${controls}")
