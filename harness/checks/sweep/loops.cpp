// Mostly plain loops, which the compiler vectorises. Highway compiles them for each instruction set
// and picks one.
#include "harness/checks/sweep/loops.h"

#include <algorithm>
#include <bit>

#include "impl/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/checks/sweep/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace castcheck::HWY_NAMESPACE {

constexpr std::uint32_t kHybridBits = 14;

HWY_INLINE bool hybrid_goes_up(std::uint32_t magnitude, std::uint32_t shift) {
  constexpr std::uint32_t kLow = (1U << kHybridBits) - 1;
  return ((magnitude >> (shift - kHybridBits)) & kLow) >= (magnitude & kLow);
}

namespace hn = hwy::HWY_NAMESPACE;

// Compilers chain every vector of the next two loops to the one before; four at a time need not
// wait.
void enumerate(std::uint32_t first, std::uint32_t count, std::uint32_t* inputs) {
  const hn::ScalableTag<std::uint32_t> d;
  const std::uint32_t lanes = Lanes(d);
  auto codes = Iota(d, first);
  std::size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes, codes = Add(codes, Set(d, 4 * lanes))) {
    for (std::uint32_t part = 0; part < 4; ++part) {
      StoreU(Add(codes, Set(d, part * lanes)), d, inputs + i + part * lanes);
    }
  }
  for (; i < count; ++i) inputs[i] = first + i;
}

// Unlike memcmp, this looks for no first difference.
bool equal(const std::uint8_t* expected, const std::uint8_t* got, std::size_t size) {
  const hn::ScalableTag<std::uint8_t> d;
  const std::size_t lanes = Lanes(d);
  const auto at = [&](std::size_t i)
                      HWY_ATTR { return Xor(LoadU(d, expected + i), LoadU(d, got + i)); };
  auto differences = Zero(d);
  std::size_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    differences =
        Or3(differences, Or(at(i), at(i + lanes)), Or(at(i + 2 * lanes), at(i + 3 * lanes)));
  }
  return AllTrue(d, Eq(differences, Zero(d))) && std::equal(expected + i, expected + size, got + i);
}

// Calls `visit(i, m)` with the magnitude of each input.
template <class Visit>
HWY_INLINE void for_each_magnitude(const Piece& p, std::uint32_t first, std::uint32_t count,
                                   Visit visit) {
  std::uint32_t offset = first - p.first;
  if (p.padding == 0) {
    std::uint32_t m = p.magnitude + p.direction * offset;
    for (std::size_t i = 0; i < count; ++i, m += p.direction) visit(i, m);
  } else {
    // Only floats have padding, and their magnitudes ascend.
    for (std::size_t i = 0; i < count; ++i, ++offset) visit(i, p.magnitude + (offset >> p.padding));
  }
}

template <class T, bool kFills>
void write_expected(const Piece& piece, std::uint32_t first, std::uint32_t count,
                    void* expected_bytes, void* output_bytes) {
  T* HWY_RESTRICT expected = static_cast<T*>(expected_bytes);
  T* HWY_RESTRICT output = static_cast<T*>(output_bytes);
  const Piece p = piece;
  const auto base = static_cast<T>(p.base);
  const auto unit = static_cast<T>(p.unit);
  const auto mask = static_cast<T>(p.mask);
  std::uint32_t m = p.magnitude + p.direction * (first - p.first);
  const auto put = [&](std::size_t i, T bits) {
    expected[i] = bits;
    if (kFills) output[i] = ~bits;
  };
  if (p.rule == Piece::Rule::constant) {
    for (std::size_t i = 0; i < count; ++i) put(i, base);
  } else if (p.rule == Piece::Rule::hybrid) {
    for (std::size_t i = 0; i < count; ++i, ++m)
      put(i, hybrid_goes_up(m, p.shift) ? base + unit : base);
  } else if (p.shift == 0 && p.padding != 0) {
    for_each_magnitude(p, first, count, [&](std::size_t i, std::uint32_t steps) HWY_ATTR {
      put(i, (base + unit * std::common_type_t<T, std::uint32_t>{steps}) & mask);
    });
  } else if (p.shift == 0) {
    auto bits = static_cast<T>(p.base + p.unit * m);
    for (std::size_t i = 0; i < count; ++i, bits += unit) put(i, bits & mask);
  } else {
    const std::uint32_t remainder = (1U << p.shift) - 1;
    const std::uint32_t if_even = p.thresholds[0];
    const std::uint32_t if_odd = p.thresholds[1];
    for_each_magnitude(p, first, count, [&](std::size_t i, std::uint32_t steps) HWY_ATTR {
      const std::uint32_t whole = steps >> p.shift;
      const std::uint32_t up = (steps & remainder) > ((whole & 1) != 0 ? if_odd : if_even) ? 1 : 0;
      put(i, (base + unit * (std::common_type_t<T, std::uint32_t>{whole} + up)) & mask);
    });
  }
}

template <class T>
void expect(const Piece& piece, std::uint32_t first, std::uint32_t count, void* expected,
            void* output) {
  (output != nullptr ? write_expected<T, true> : write_expected<T, false>)(piece, first, count,
                                                                           expected, output);
}

template <class T>
void refill(const Piece& piece, std::uint32_t count, void* output) {
  std::fill_n(static_cast<T*>(output), count, static_cast<T>(~piece.base));
}

void classify(const Piece& piece, std::uint32_t first, std::uint32_t count,
              std::uint8_t* subclasses) {
  const Piece p = piece;
  std::uint32_t m = p.magnitude + p.direction * (first - p.first);
  if (p.rule == Piece::Rule::hybrid) {
    for (std::size_t i = 0; i < count; ++i, ++m) subclasses[i] = hybrid_goes_up(m, p.shift) ? 1 : 0;
  } else if (p.shift == 0) {
    std::fill_n(subclasses, count, 0);
  } else {
    const std::uint32_t half = 1U << (p.shift - 1);
    for_each_magnitude(p, first, count, [=](std::size_t i, std::uint32_t steps) HWY_ATTR {
      const std::uint32_t remainder = steps & (2 * half - 1);
      subclasses[i] = (remainder == 0 ? 1 : 0) | (remainder == half ? 2 : 0);
    });
  }
}

void expect_flags(const Piece& piece, std::uint32_t first, std::uint32_t count, Flags* expected) {
  const auto [usual, second, third] = piece.flags;
  if (usual == second && usual == third) return (void)std::fill_n(expected, count, usual);
  classify(piece, first, count, expected);
  for (std::size_t i = 0; i < count; ++i)
    expected[i] = expected[i] == 0 ? usual : expected[i] == 1 ? second : third;
}

Flags union_of(const Flags* flags, std::uint32_t count) {
  Flags all = 0;
  for (std::size_t i = 0; i < count; ++i) all |= flags[i];
  return all;
}

void mark_flags(const Flags* expected, const Flags* got, std::uint32_t count, bool open,
                Flags bound, std::uint8_t* HWY_RESTRICT marks) {
  for (std::size_t i = 0; i < count; ++i) {
    const Flags other = expected[i] ^ got[i];
    const std::uint8_t if_same_value = other == 0 ? kRight : open ? kOtherOpenFlags : kWrongFlags;
    const std::uint8_t mark = marks[i] == kRight ? if_same_value : kOtherValue;
    marks[i] = (other & bound) != 0 ? kWrongFlags : mark;
  }
}

void choose(const MarkedAnswers& answers, std::uint8_t* HWY_RESTRICT chosen) {
  const MarkedAnswers a = answers;
  for (std::size_t i = 0; i < a.count; ++i)
    chosen[i] = ((a.subclasses[i] ^ a.subclass) | (a.marks[i] ^ a.mark)) == 0 ? 1 : 0;
}

template <class T>
std::uint32_t hash_marked(const MarkedAnswers& answers) {
  const MarkedAnswers a = answers;
  const T* const got = reinterpret_cast<const T*>(a.got);
  const auto sum = [&](auto flags_of) HWY_ATTR {
    std::uint32_t total = 0;
    std::uint32_t input = a.first;
    for (std::size_t i = 0; i < a.count; ++i, ++input) {
      const std::uint8_t others = (a.subclasses[i] ^ a.subclass) | (a.marks[i] ^ a.mark);
      const std::uint32_t hash = answer_hash(input, got[i], flags_of(i));
      // As arithmetic, since compilers turn a choice here into a branch.
      total += hash & static_cast<std::uint32_t>((std::int32_t{others} - 1) >> 31);
    }
    return total;
  };
  if (a.flags == nullptr) return sum([](std::size_t /*i*/) { return kNoFlags; });
  return sum([&](std::size_t i) { return std::uint32_t{a.flags[i]}; });
}

template <class T>
void mark_different(const void* expected, const void* got, std::uint64_t ignored,
                    std::uint32_t count, std::uint8_t* HWY_RESTRICT wrong) {
  const auto compared = static_cast<T>(~ignored);
  for (std::size_t i = 0; i < count; ++i) {
    const T difference = static_cast<const T*>(expected)[i] ^ static_cast<const T*>(got)[i];
    wrong[i] = (difference & compared) != 0 ? 1 : 0;
  }
}

template <class T>
void mark_outside(const CodeRange& range, const void* got, std::uint32_t count,
                  std::uint8_t* HWY_RESTRICT wrong) {
  const auto mask = static_cast<T>(range.mask);
  const auto least = static_cast<T>(range.least);
  const auto width = static_cast<T>(range.most - range.least);
  for (std::size_t i = 0; i < count; ++i) {
    wrong[i] = static_cast<T>((static_cast<const T*>(got)[i] & mask) - least) > width ? 1 : 0;
  }
}

// Written with vector operations, since compilers widen every element of such a sum.
std::uint32_t count_of_subclass(const std::uint8_t* subclasses, std::uint8_t wanted,
                                const std::uint8_t* marks, std::uint8_t mark, std::uint32_t count) {
  const hn::ScalableTag<std::uint8_t> d;
  const std::size_t lanes = Lanes(d);
  std::size_t total = 0;
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    auto counted = Eq(LoadU(d, subclasses + i), Set(d, wanted));
    if (marks != nullptr) counted = And(counted, Eq(LoadU(d, marks + i), Set(d, mark)));
    total += CountTrue(d, counted);
  }
  for (; i < count; ++i)
    total += subclasses[i] == wanted && (marks == nullptr || marks[i] == mark) ? 1 : 0;
  return total;
}

template <class T>
constexpr SweepLoops loops_for() {
  return {enumerate,         expect<T>, refill<T>,         equal,           classify,
          expect_flags,      union_of,  mark_different<T>, mark_outside<T>, mark_flags,
          count_of_subclass, choose,    hash_marked<T>};
}

const SweepLoops* all_loops() {
  static constexpr std::array<SweepLoops, 4> kBySize = {
      loops_for<std::uint8_t>(), loops_for<std::uint16_t>(), loops_for<std::uint32_t>(),
      loops_for<std::uint64_t>()};
  return kBySize.data();
}

}  // namespace castcheck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace castcheck {

HWY_EXPORT(all_loops);

const SweepLoops& sweep_loops(std::size_t result_size) {
  return HWY_DYNAMIC_DISPATCH(all_loops)()[std::countr_zero(result_size)];
}

}  // namespace castcheck
#endif
