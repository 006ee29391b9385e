#pragma once

// Written by scripts/fit-maths.py, which says how. Polynomials are weighted minimax fits, lowest power first; each
// error is relative to the function's result.

#include <array>
#include <cstdint>

namespace anydev::lang::maths {

inline constexpr double erfc_pivot = 3;

/// The binary fraction of 2 / pi, highest bits first.
inline constexpr std::array<std::uint64_t, 19> two_over_pi{
    0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
    0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
    0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

// NOLINTBEGIN(modernize-use-std-numbers): some numbers here are near a named one, and must not be it.

template <class T>
struct Constants;

template <>
struct Constants<float> {
  /// In pieces. The first times any exponent is exact.
  static constexpr std::array ln2{0x1.62ep-1F, 0x1.0bfbe8p-15F};
  /// Likewise.
  static constexpr std::array log10_2{0x1.344p-2F, 0x1.3509f8p-18F};
  /// The nearest number, and what it lacks.
  static constexpr std::array log2_e{0x1.715476p+0F, 0x1.4ae0cp-26F};
  /// Likewise.
  static constexpr std::array log10_e{0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
  /// Likewise.
  static constexpr std::array two_thirds{0x1.555556p-1F, -0x1.555556p-26F};
  /// Likewise.
  static constexpr std::array half_pi{0x1.921fb6p+0F, -0x1.777a5cp-25F};
  /// In three pieces.
  static constexpr std::array half_pi_pieces{0x1.921fb4p+0F, 0x1.4442dp-24F, 0x1.84698ap-48F};
  /// In pieces of 12 bits, but for the last.
  static constexpr std::array half_pi_short_pieces{0x1.92p+0F, 0x1.fb4p-12F, 0x1.444p-24F, 0x1.68c234p-39F};

  /// e^r = 1 + r P(r), to 1.3e-07.
  static constexpr std::array exp{0x1.ffffeep-1F, 0x1.fffdc2p-2F, 0x1.555d3cp-3F, 0x1.573b8ep-5F, 0x1.0ebfe8p-7F};
  /// 2^r = 1 + r P(r), to 1.3e-07.
  static constexpr std::array exp2{0x1.62e424p-1F, 0x1.ebf9b4p-3F, 0x1.c6babep-5F, 0x1.3cecdap-7F, 0x1.5aaa72p-10F};
  /// e^r - 1 = r + r^2 P(r), to 1.4e-08.
  static constexpr std::array expm1{0x1.fffffep-2F, 0x1.5554b4p-3F, 0x1.5556f2p-5F, 0x1.12253ep-7F, 0x1.6b9c48p-10F};
  /// tanh r = r + r^3 P(r^2), to 5.5e-08.
  static constexpr std::array tanh{-0x1.554feep-2F, 0x1.0c815cp-3F};
  /// log(1 + f) = f + f^2 P(f), to 3.0e-08.
  static constexpr std::array log{-0x1.fffffap-2F, 0x1.5556f2p-2F, -0x1.0004acp-2F, 0x1.98d32ap-3F,
                                  -0x1.535b18p-3F, 0x1.317fa6p-3F, -0x1.250e42p-3F, 0x1.65f792p-4F};
  /// 2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2), to 8.5e-12.
  static constexpr std::array atanh{0x1.999ap-2F, 0x1.24528p-2F, 0x1.dfa10ep-3F};
  /// sin r = r + r^3 P(r^2), to 4.2e-09.
  static constexpr std::array sin{-0x1.555544p-3F, 0x1.1106c6p-7F, -0x1.991bf4p-13F};
  /// cos r = 1 + r^2 P(r^2), to 2.1e-10.
  static constexpr std::array cos{-0x1p-1F, 0x1.55554ap-5F, -0x1.6c0c1ap-10F, 0x1.99e0e4p-16F};
  /// asin s = s + s^3 P(s^2), to 4.9e-09.
  static constexpr std::array asin{0x1.5555c8p-3F, 0x1.330204p-4F, 0x1.747bb8p-5F, 0x1.8c3e5p-6F, 0x1.595c6p-5F};
  /// atan t = t + t^3 P(t^2), to 1.7e-08.
  static constexpr std::array atan{-0x1.5554dcp-2F, 0x1.9978eep-3F, -0x1.230ab2p-3F, 0x1.b4dffep-4F,
                                   -0x1.355464p-4F, 0x1.61f8bcp-5F, -0x1.0c262ap-6F, 0x1.7ec704p-9F};
  /// -log(erfc a) = a + a P(a), to 6.0e-09.
  static constexpr std::array erf{0x1.06eba8p-3F,  0x1.45f2fcp-1F,   0x1.a4fabap-4F, -0x1.39e002p-6F, -0x1.34578ap-13F,
                                  0x1.b023bep-10F, -0x1.44fe6cp-11F, 0x1.dadbbp-14F, -0x1.22f50cp-17F};
  /// erfc a = e^(-a^2) P(a / (a + pivot) - 1/2) / (a + pivot), to 8.1e-09.
  static constexpr std::array erfc{0x1.12f21ep+0F,  -0x1.c44c48p+0F, 0x1.2e3256p+1F, -0x1.3deadep+1F, 0x1.e99ccap+0F,
                                   -0x1.b7b21cp-1F, -0x1.45d6c8p-4F, 0x1.92390cp-2F, -0x1.ea5c7ep-4F, -0x1.47e078p-3F};
};

template <>
struct Constants<double> {
  /// In pieces. The first times any exponent is exact.
  static constexpr std::array ln2{0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  /// Likewise.
  static constexpr std::array log10_2{0x1.34413509f78p-2, 0x1.fef311f12b358p-46};
  /// The nearest number, and what it lacks.
  static constexpr std::array log2_e{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
  /// Likewise.
  static constexpr std::array log10_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  /// Likewise.
  static constexpr std::array two_thirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};
  /// Likewise.
  static constexpr std::array half_pi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
  /// In three pieces.
  static constexpr std::array half_pi_pieces{0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e09p-107};
  /// In pieces of 32 bits, but for the last.
  static constexpr std::array half_pi_short_pieces{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                                   0x1.b839a252049c1p-104};

  /// e^r = 1 + r P(r), to 5.6e-18.
  static constexpr std::array exp{0x1p+0,
                                  0x1.0000000000007p-1,
                                  0x1.55555555554d2p-3,
                                  0x1.55555555512fdp-5,
                                  0x1.1111111130b03p-7,
                                  0x1.6c16c1826015p-10,
                                  0x1.a01a00fe058f1p-13,
                                  0x1.a0199e0ba529p-16,
                                  0x1.71df811f89a77p-19,
                                  0x1.28aa4b5883799p-22,
                                  0x1.acf7439e4cee4p-26};
  /// 2^r = 1 + r P(r), to 6.1e-18.
  static constexpr std::array exp2{0x1.62e42fefa39fp-1,   0x1.ebfbdff82c59dp-3,  0x1.c6b08d7049d86p-5,
                                   0x1.3b2ab6fba12eap-7,  0x1.5d87fe7922235p-10, 0x1.4309130b93f68p-13,
                                   0x1.ffcbfa65217e2p-17, 0x1.62bfcf2676872p-20, 0x1.b528b110a4d12p-24,
                                   0x1.e60f4e0e5986ep-28, 0x1.e4beada56294ep-32};
  /// e^r - 1 = r + r^2 P(r), to 2.8e-19.
  static constexpr std::array expm1{0x1p-1,
                                    0x1.5555555555559p-3,
                                    0x1.5555555555559p-5,
                                    0x1.111111110f71cp-7,
                                    0x1.6c16c16c16c8ap-10,
                                    0x1.a01a01af974edp-13,
                                    0x1.a01a019c7c59bp-16,
                                    0x1.71ddf93d55494p-19,
                                    0x1.27e4fcb4c9577p-22,
                                    0x1.af5d0b2046b49p-26,
                                    0x1.1f333bd8030b9p-29};
  /// tanh r = r + r^3 P(r^2), to 4.1e-18.
  static constexpr std::array tanh{-0x1.55555555554bcp-2, 0x1.11111110e09cdp-3,  -0x1.ba1ba116ced4fp-5,
                                   0x1.664ec9dc89661p-6,  -0x1.223c75176485dp-7, 0x1.c3840085874bbp-9};
  /// log(1 + f) = f + f^2 P(f), to 8.0e-18.
  static constexpr std::array log{
      -0x1.0000000000003p-1, 0x1.5555555555521p-2,  -0x1.fffffffffded3p-3, 0x1.99999999a0df4p-3,  -0x1.55555556e2c59p-3,
      0x1.249249228243dp-3,  -0x1.fffffef6bf81ap-4, 0x1.c71c71c122a1dp-4,  -0x1.9999c8f5e7bd4p-4, 0x1.745d47a8f74e1p-4,
      -0x1.55507803c3dddp-4, 0x1.3b0a9f1e039cfp-4,  -0x1.24dbf68b7a132p-4, 0x1.11d9b00feb6c4p-4,  -0x1.fb76ad01ff3b5p-5,
      0x1.cfa95672d35c6p-5,  -0x1.d123d8ece7187p-5, 0x1.0b56b1505e9cdp-4,  -0x1.ebd52dcb08b73p-5, 0x1.acd47c446583ep-6};
  /// 2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2), to 1.1e-20.
  static constexpr std::array atanh{0x1.9999999999b3p-2, 0x1.2492492457d5fp-2, 0x1.c71c722d66cfep-3,
                                    0x1.745ce9e2fee3p-3, 0x1.3b1eec24e3458p-3, 0x1.0f7fe677c5a42p-3,
                                    0x1.0e42d026a31fp-3};
  /// sin r = r + r^3 P(r^2), to 4.1e-18.
  static constexpr std::array sin{-0x1.5555555555547p-3, 0x1.111111110f595p-7,   -0x1.a01a019bb4448p-13,
                                  0x1.71de352632901p-19, -0x1.ae5e25f469da8p-26, 0x1.5d803e2ba131dp-33};
  /// cos r = 1 + r^2 P(r^2), to 1.0e-19.
  static constexpr std::array cos{-0x1p-1,
                                  0x1.555555555554bp-5,
                                  -0x1.6c16c16c14ffcp-10,
                                  0x1.a01a019c89ffp-16,
                                  -0x1.27e4f7ebe3aaap-22,
                                  0x1.1ee9d6aa99fb5p-29,
                                  -0x1.8fa339bb89ecap-37};
  /// asin s = s + s^3 P(s^2), to 1.5e-17.
  static constexpr std::array asin{0x1.555555555539p-3,  0x1.333333336e80fp-4,  0x1.6db6db427a511p-5,
                                   0x1.f1c72c38fa2dap-6, 0x1.6e89f4403ccbcp-6,  0x1.1c6be1a3ef32bp-6,
                                   0x1.c6fdc1e60537dp-7, 0x1.8ec2faf5e1489p-7,  0x1.abcf6c9342701p-8,
                                   0x1.3ff49e30a706p-6,  -0x1.09d315984e88fp-6, 0x1.056d65ec96cadp-5};
  /// atan t = t + t^3 P(t^2), to 4.6e-18.
  static constexpr std::array atan{
      -0x1.5555555555526p-2, 0x1.99999999955b2p-3,  -0x1.249249237f4f5p-3,  0x1.c71c717fcd91fp-4,
      -0x1.745d11ae560d1p-4, 0x1.3b136698e75c2p-4,  -0x1.110e511dc9275p-4,  0x1.e1bba60a5e4bdp-5,
      -0x1.ae5e713c2037p-5,  0x1.82dad2ffaaf97p-5,  -0x1.59a3f45213848p-5,  0x1.2c2e48f7d7eb1p-5,
      -0x1.e9f9d512986d6p-6, 0x1.683c8af53ad53p-6,  -0x1.c78f63386268cp-7,  0x1.d7b8a0766f4edp-8,
      -0x1.7a391d8c73d29p-9, 0x1.b3fa2cd4cfb55p-11, -0x1.3f35d1d726c6ep-13, 0x1.bbeceeb356797p-17};
  /// -log(erfc a) = a + a P(a), to 1.9e-17.
  static constexpr std::array erf{
      0x1.06eba8214db68p-3,   0x1.45f306dc9c8c8p-1,   0x1.a4f4e2a1ab94bp-4,   -0x1.3966859142e87p-6,
      -0x1.b6b69d1900bdbp-13, 0x1.bca68d11541cap-10,  -0x1.35660717f8cd8p-11, 0x1.b2815982a0028p-16,
      0x1.0e453be466106p-14,  -0x1.f0d02024a6ae9p-16, 0x1.b19d9d2c168fbp-19,  0x1.99d495f558cb3p-19,
      -0x1.066a74ba076a8p-19, 0x1.0e107960d380cp-21,  0x1.1b2a3d3bc836dp-25,  -0x1.802de10ee9225p-24,
      0x1.7fd240e83482fp-25,  -0x1.e814418bd8645p-27, 0x1.c32e91a2c380fp-29,  -0x1.38ed8a188209fp-31,
      0x1.44aa06f9e1eecp-34,  -0x1.eaa3f747f895dp-38, 0x1.fedca97012f4dp-42,  -0x1.47d2e5de325d1p-46,
      0x1.86cb136d9f057p-52};
  /// erfc a = e^(-a^2) P(a / (a + pivot) - 1/2) / (a + pivot), to 8.2e-17.
  static constexpr std::array erfc{
      0x1.12f21ddd9f5e2p+0,  -0x1.c44c471baa377p+0, 0x1.2e326945de1d4p+1,  -0x1.3deb21415db48p+1, 0x1.e995f11b2c044p+0,
      -0x1.b78993d6e3de3p-1, -0x1.3dd3e77177de9p-4, 0x1.8dae3a3a8de21p-2,  -0x1.1f78da0817453p-3, -0x1.2239011b512dfp-3,
      0x1.c323f1f70596ep-4,  0x1.fdffc87fca607p-5,  -0x1.2508fdbc5e4eap-4, -0x1.3eb545ac9dc4ep-5, 0x1.71df121baadcap-5,
      0x1.0bb7994bf7443p-5,  -0x1.a774101c7f7c4p-6, -0x1.ece9dcbb93dd4p-6, 0x1.290d32e025625p-7,  0x1.8860e229825d9p-6,
      0x1.138058ded65cp-8,   -0x1.6be3db3ca0a13p-7, -0x1.aafc4548bcf55p-8};
};

// NOLINTEND(modernize-use-std-numbers)

}  // namespace anydev::lang::maths
