#include "tensor/half.hpp"

#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace ortbind::core {
namespace {

constexpr uint32_t kFloatSign = 0x80000000U;
constexpr uint32_t kFloatInfinity = 0x7F800000U;
/// The difference between the exponent biases of float32 and float16, in float32's place for it.
constexpr uint32_t kRebias = (127U - 15U) << 23U;
/// float16 has this many fewer mantissa bits.
constexpr uint32_t kDropped = 13;

uint16_t to_float16(uint32_t bits) {
  constexpr uint32_t kSmallestNormal = kRebias + (1U << 23U);
  constexpr uint32_t kOverflow = kRebias + (31U << 23U);
  const uint32_t magnitude = bits & ~kFloatSign;
  uint32_t half = 0x7C00;
  if (magnitude > kFloatInfinity) {
    half = 0x7E00U | ((magnitude >> kDropped) & 0x3FFU);
  } else if (magnitude < kSmallestNormal) {
    // Floats from 0.5 up are as far apart as float16's subnormals, so the addition rounds.
    half = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) -
           std::bit_cast<uint32_t>(0.5F);
  } else if (magnitude < kOverflow) {
    half = (magnitude - kRebias + 0xFFFU + ((magnitude >> kDropped) & 1U)) >> kDropped;
  }
  return static_cast<uint16_t>(((bits & kFloatSign) >> 16U) | half);
}

uint32_t from_float16(uint16_t half) {
  const uint32_t magnitude = half & 0x7FFFU;
  uint32_t bits = (magnitude << kDropped) + kRebias;
  if (magnitude >= 0x7C00) {
    bits |= kFloatInfinity;
  } else if (magnitude < 0x400) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  }
  return ((half & 0x8000U) << 16U) | bits;
}

uint16_t to_bfloat16(uint32_t bits) {
  const bool is_nan = (bits & ~kFloatSign) > kFloatInfinity;
  const uint32_t rounded = is_nan ? bits | 0x400000U : bits + 0x7FFFU + ((bits >> 16U) & 1U);
  return static_cast<uint16_t>(rounded >> 16U);
}

uint32_t from_bfloat16(uint16_t half) { return uint32_t{half} << 16U; }

/// The compiler vectorises this for bfloat16, with the instructions that its caller allows.
template <typename To, typename From, To (*Convert)(From)>
[[gnu::always_inline]] inline void map(void* target, const void* source, int64_t first,
                                       int64_t count) {
  for (int64_t i = first; i < count; ++i) {
    From from;
    std::memcpy(&from, static_cast<const char*>(source) + (i * sizeof(From)), sizeof from);
    const To to = Convert(from);
    std::memcpy(static_cast<char*>(target) + (i * sizeof(To)), &to, sizeof to);
  }
}

// Each of these converts as many leading values as it can, and says how many.
#ifdef __x86_64__

constexpr int64_t kLanes = 8;

/// AVX2 and F16C, in the processor and in the operating system.
[[gnu::target("xsave")]] bool detect_vectors() {
  constexpr unsigned kNeeded = bit_OSXSAVE | bit_F16C;
  constexpr unsigned kSavedRegisters = 6;
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  return __get_cpuid(1, &a, &b, &c, &d) != 0 && (c & kNeeded) == kNeeded &&
         (_xgetbv(0) & kSavedRegisters) == kSavedRegisters &&
         __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_AVX2) != 0;
}

bool has_vectors() {
  static const bool found = detect_vectors();
  return found;
}

[[gnu::target("avx2,f16c")]] int64_t narrow_vectors(void* halves, ElementType type,
                                                    const void* floats, int64_t count) {
  if (type == ElementType::kBfloat16) {
    map<uint16_t, uint32_t, to_bfloat16>(halves, floats, 0, count);
    return count;
  }
  for (int64_t block = 0; block < count / kLanes; ++block) {
    const __m256i values = _mm256_loadu_si256(static_cast<const __m256i_u*>(floats) + block);
    _mm_storeu_si128(static_cast<__m128i_u*>(halves) + block,
                     _mm256_cvtps_ph(_mm256_castsi256_ps(values), _MM_FROUND_TO_NEAREST_INT));
  }
  return count / kLanes * kLanes;
}

[[gnu::target("avx2,f16c")]] int64_t widen_vectors(void* floats, const void* halves,
                                                   ElementType type, int64_t count) {
  if (type == ElementType::kBfloat16) {
    map<uint32_t, uint16_t, from_bfloat16>(floats, halves, 0, count);
    return count;
  }
  for (int64_t block = 0; block < count / kLanes; ++block) {
    const __m128i values = _mm_loadu_si128(static_cast<const __m128i_u*>(halves) + block);
    _mm256_storeu_si256(static_cast<__m256i_u*>(floats) + block,
                        _mm256_castps_si256(_mm256_cvtph_ps(values)));
  }
  return count / kLanes * kLanes;
}

#elif defined(__aarch64__)

constexpr int64_t kLanes = 4;

bool has_vectors() { return true; }

int64_t narrow_vectors(void* halves, ElementType type, const void* floats, int64_t count) {
  const int64_t blocks = type == ElementType::kFloat16 ? count / kLanes : 0;
  for (int64_t block = 0; block < blocks; ++block) {
    const uint8x16_t values = vld1q_u8(static_cast<const uint8_t*>(floats) + (block * 16));
    vst1_u8(static_cast<uint8_t*>(halves) + (block * 8),
            vreinterpret_u8_f16(vcvt_f16_f32(vreinterpretq_f32_u8(values))));
  }
  return blocks * kLanes;
}

int64_t widen_vectors(void* floats, const void* halves, ElementType type, int64_t count) {
  const int64_t blocks = type == ElementType::kFloat16 ? count / kLanes : 0;
  for (int64_t block = 0; block < blocks; ++block) {
    const uint8x8_t values = vld1_u8(static_cast<const uint8_t*>(halves) + (block * 8));
    vst1q_u8(static_cast<uint8_t*>(floats) + (block * 16),
             vreinterpretq_u8_f32(vcvt_f32_f16(vreinterpret_f16_u8(values))));
  }
  return blocks * kLanes;
}

#else

bool has_vectors() { return false; }
int64_t narrow_vectors(void*, ElementType, const void*, int64_t) { return 0; }
int64_t widen_vectors(void*, const void*, ElementType, int64_t) { return 0; }

#endif

}  // namespace

bool would_overflow(ElementType type, const void* floats, int64_t count) {
  const auto least =
      std::bit_cast<uint32_t>(type == ElementType::kFloat16 ? 65520.0F : 0x1.ffp127F);
  uint32_t found = 0;
  for (int64_t i = 0; i < count; ++i) {
    uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(floats) + (i * sizeof bits), sizeof bits);
    found |= (bits & ~kFloatSign) - least < kFloatInfinity - least ? 1 : 0;
  }
  return found != 0;
}

void narrow_floats(void* halves, ElementType type, const void* floats, int64_t count) {
  const int64_t done = has_vectors() ? narrow_vectors(halves, type, floats, count) : 0;
  if (type == ElementType::kFloat16) {
    map<uint16_t, uint32_t, to_float16>(halves, floats, done, count);
  } else {
    map<uint16_t, uint32_t, to_bfloat16>(halves, floats, done, count);
  }
}

void widen_to_floats(void* floats, const void* halves, ElementType type, int64_t count) {
  const int64_t done = has_vectors() ? widen_vectors(floats, halves, type, count) : 0;
  if (type == ElementType::kFloat16) {
    map<uint32_t, uint16_t, from_float16>(floats, halves, done, count);
  } else {
    map<uint32_t, uint16_t, from_bfloat16>(floats, halves, done, count);
  }
}

}  // namespace ortbind::core
