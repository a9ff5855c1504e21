// Between memory, an element's code, and the double or 64-bit integer in which it is computed.
// The card runs f64 at full rate, and these kernels wait for memory, so one type serves all floats.
// Formats are the same for every thread: their branches are scalar and never diverge.
#ifndef IRGATE_BACKENDS_HIP_KERNELS_ELEMENTS_H
#define IRGATE_BACKENDS_HIP_KERNELS_ELEMENTS_H

#include "device.h"

template <typename T, int N>
struct several {
  T at[N];
};

template <typename Function, typename T, int N, typename... Others>
DEVICE auto each(Function function, const several<T, N> &first, const Others &...others) {
  several<decltype(function(first.at[0], others.at[0]...)), N> results;
  UNROLL for (int i = 0; i < N; i++) results.at[i] = function(first.at[i], others.at[i]...);
  return results;
}

template <typename T, int N>
DEVICE several<uint64_t, N> load_as(const hip_operand &from, const several<int32_t, N> &offsets) {
  auto address = [&](int32_t offset) { return from.address + int64_t(offset) * sizeof(T); };
  if (N == 1 || !from.is_wide) {
    return each([&](int32_t offset) -> uint64_t { return load<T>(address(offset)); }, offsets);
  }
  auto wide = load<vector<T, N>>(address(offsets.at[0]));
  several<uint64_t, N> codes;
  UNROLL for (int i = 0; i < N; i++) codes.at[i] = wide[i];
  return codes;
}

template <int N>
DEVICE several<uint64_t, N> load_codes(const hip_operand &from,
                                       const several<int32_t, N> &offsets) {
  switch (from.bytes) {
    case 1: return load_as<uint8_t>(from, offsets);
    case 2: return load_as<uint16_t>(from, offsets);
    case 4: return load_as<uint32_t>(from, offsets);
    default: return load_as<uint64_t>(from, offsets);
  }
}

template <typename T, int N>
DEVICE void store_as(const hip_operand &to, const several<int32_t, N> &offsets,
                     const several<uint64_t, N> &codes) {
  auto address = [&](int i) { return to.address + int64_t(offsets.at[i]) * sizeof(T); };
  if (N == 1 || !to.is_wide) {
    UNROLL for (int i = 0; i < N; i++) store(address(i), T(codes.at[i]));
    return;
  }
  vector<T, N> wide;
  UNROLL for (int i = 0; i < N; i++) wide[i] = T(codes.at[i]);
  store(address(0), wide);
}

template <int N>
DEVICE void store_codes(const hip_operand &to, const several<int32_t, N> &offsets,
                        const several<uint64_t, N> &codes) {
  switch (to.bytes) {
    case 1: return store_as<uint8_t>(to, offsets, codes);
    case 2: return store_as<uint16_t>(to, offsets, codes);
    case 4: return store_as<uint32_t>(to, offsets, codes);
    default: return store_as<uint64_t>(to, offsets, codes);
  }
}

DEVICE bool is_real(hip_type type) { return type.format >= HIP_E4M3; }

DEVICE uint64_t ones_of(hip_type type) { return ~uint64_t(0) >> (64 - type.bits); }

DEVICE int64_t sign_extend(uint64_t code, uint32_t bits) {
  return int64_t(code << (64 - bits)) >> (64 - bits);
}

template <int N>
DEVICE several<uint64_t, N> decode_integers(hip_type from, const several<uint64_t, N> &codes) {
  uint32_t bits = from.format == HIP_SIGNED ? from.bits : 64;
  return each([&](uint64_t code) -> uint64_t { return sign_extend(code, bits); }, codes);
}

template <int N>
DEVICE several<uint64_t, N> encode_integers(hip_type to, const several<uint64_t, N> &values) {
  if (to.format == HIP_BOOL)
    return each([](uint64_t value) -> uint64_t { return value != 0; }, values);
  return each([&](uint64_t value) { return value & ones_of(to); }, values);
}

// The OCP types are the FNUZ ones with a bias that is one less, and other codes that are no
// numbers.
DEVICE float decode_ocp_e4m3(uint32_t code) {
  uint32_t magnitude = code & 0x7F;
  float size =
      magnitude == 0x7F ? __builtin_nanf("") : 2 * __builtin_amdgcn_cvt_f32_fp8(magnitude, 0);
  return bits_as<float>(bits_as<uint32_t>(size) | code >> 7 << 31);
}

// What is too large becomes NaN, or in E5M2 infinity.
DEVICE uint32_t encode_ocp(uint32_t format, float value) {
  float half = __builtin_fabsf(value) / 2;
  uint32_t sign = bits_as<uint32_t>(value) >> 31 << 7;
  if (format == HIP_OCP_E4M3)
    return sign |
           least(uint32_t(__builtin_amdgcn_cvt_pk_fp8_f32(half, half, 0, false)) & 0xFF, 0x7FU);
  uint32_t magnitude = uint32_t(__builtin_amdgcn_cvt_pk_bf8_f32(half, half, 0, false)) & 0xFF;
  return sign | (value != value ? 0x7E : least(magnitude, 0x7CU));
}

template <int N>
DEVICE several<float, N> decode_floats(uint32_t format, const several<uint64_t, N> &codes) {
  switch (format) {
    case HIP_E4M3:
      return each([](int code) { return __builtin_amdgcn_cvt_f32_fp8(code, 0); }, codes);
    case HIP_E5M2:
      return each([](int code) { return __builtin_amdgcn_cvt_f32_bf8(code, 0); }, codes);
    case HIP_OCP_E4M3: return each([](uint32_t code) { return decode_ocp_e4m3(code); }, codes);
    case HIP_OCP_E5M2:
      return each([](uint16_t code) -> float { return bits_as<_Float16>(uint16_t(code << 8)); },
                  codes);
    case HIP_F16:
      return each([](uint16_t code) -> float { return bits_as<_Float16>(code); }, codes);
    case HIP_BF16: return each([](uint32_t code) { return bits_as<float>(code << 16); }, codes);
    default: return each([](uint32_t code) { return bits_as<float>(code); }, codes);
  }
}

template <int N>
DEVICE several<double, N> decode_reals(hip_type from, const several<uint64_t, N> &codes) {
  if (from.format == HIP_F64)
    return each([](uint64_t code) { return bits_as<double>(code); }, codes);
  return each([](float value) -> double { return value; }, decode_floats(from.format, codes));
}

// An inexact result gets an odd last bit, so that rounding it further is as good as rounding once.
DEVICE float round_to_odd(double value) {
  float nearest = float(value);
  uint32_t toward_zero =
      bits_as<uint32_t>(nearest) - (__builtin_fabs(double(nearest)) > __builtin_fabs(value));
  return bits_as<float>(toward_zero | (double(nearest) != value));
}

DEVICE uint32_t encode_bf16(float value) {
  uint32_t bits = bits_as<uint32_t>(value);
  return (value != value ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

// The fp8 instructions give NaN for what is too large, as StableHLO's `convert` does.
template <int N>
DEVICE several<uint32_t, N> encode_narrow(uint32_t format, const several<float, N> &values) {
  switch (format) {
    case HIP_E4M3:
      return each(
          [](float x) -> uint32_t { return __builtin_amdgcn_cvt_pk_fp8_f32(x, x, 0, false); },
          values);
    case HIP_E5M2:
      return each(
          [](float x) -> uint32_t { return __builtin_amdgcn_cvt_pk_bf8_f32(x, x, 0, false); },
          values);
    case HIP_OCP_E4M3:
    case HIP_OCP_E5M2: return each([&](float x) { return encode_ocp(format, x); }, values);
    case HIP_F16:
      return each([](float x) -> uint32_t { return bits_as<uint16_t>(_Float16(x)); }, values);
    default: return each([](float x) { return encode_bf16(x); }, values);
  }
}

template <int N>
DEVICE several<uint64_t, N> encode_reals(hip_type to, const several<double, N> &values) {
  switch (to.format) {
    case HIP_BOOL: return each([](double x) -> uint64_t { return x != 0; }, values);
    case HIP_F64: return each([](double x) { return bits_as<uint64_t>(x); }, values);
    case HIP_F32:
      return each([](double x) -> uint64_t { return bits_as<uint32_t>(float(x)); }, values);
    default:
      return each([&](uint32_t code) -> uint64_t { return code & uint32_t(ones_of(to)); },
                  encode_narrow(to.format, each([](double x) { return round_to_odd(x); }, values)));
  }
}

// These two pass a NaN on, and put -0 below +0.
DEVICE double maximum(double a, double b) {
  return __builtin_isunordered(a, b) ? a + b : __builtin_fmax(a, b);
}
DEVICE double minimum(double a, double b) {
  return __builtin_isunordered(a, b) ? a + b : __builtin_fmin(a, b);
}

// What to flip in two integers so that an unsigned comparison orders them.
DEVICE uint64_t order_bias(hip_type type) { return uint64_t(type.format == HIP_SIGNED) << 63; }

#endif
