// Conversions that go wrong by the shape of a call, or that never answer.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "harness/tests/catalogue/parts.h"

namespace castcheck::catalogue {
namespace {

constexpr std::size_t kLanes = 8;

std::size_t in_whole_vectors(const castcheck_call* call) { return call->count / kLanes * kLanes; }

int scalar_tail_chops(const castcheck_call* call) {
  convert_correctly(call);
  for (std::size_t i = in_whole_vectors(call); i < call->count; ++i) {
    if (std::isnan(static_cast<const float*>(call->input)[i])) continue;
    store_element(call->output, 2, i, load_element(call->input, 4, i) >> 16);
  }
  return CASTCHECK_OK;
}

// The NaN mask is 32 bits wide, and is applied to 16-bit results.
int nan_spreads(const castcheck_call* call) {
  convert_correctly(call);
  for (std::size_t i = 0; i + 1 < call->count; i += 2) {
    if (!std::isnan(static_cast<const float*>(call->input)[i])) continue;
    store_element(call->output, 2, i + 1, 0x7E00);
  }
  return CASTCHECK_OK;
}

int tail_flags_dropped(const castcheck_call* call) {
  convert(cell_of(call), call->input, call->output, call->count);
  castcheck_call body = *call;
  body.count = in_whole_vectors(call);
  return convert_correctly(&body);
}

int overflow_not_sticky(const castcheck_call* call) {
  convert_correctly(call);
  if (call->accumulated_flags != nullptr) *call->accumulated_flags &= ~kOverflow;
  return CASTCHECK_OK;
}

int whole_vector_stored(const castcheck_call* call) {
  for (std::size_t i = call->count; i % kLanes != 0; ++i) store_element(call->output, 2, i, 0);
  return convert_correctly(call);
}

int error_on_odd_count(const castcheck_call* call) {
  return call->count % 2 == 1 ? CASTCHECK_ERROR : convert_correctly(call);
}

Answer aborts_on_nan(const Conversion& cell, std::uint64_t half) {
  if ((half & 0x7FFF) > 0x7C00) std::abort();
  return right_answer(cell, half);
}

Answer exits_on_infinity(const Conversion& cell, std::uint64_t half) {
  if ((half & 0x7FFF) == 0x7C00) std::_Exit(0);
  return right_answer(cell, half);
}

Answer throws_on_nan(const Conversion& cell, std::uint64_t half) {
  if ((half & 0x7FFF) > 0x7C00) throw std::domain_error("not a number");
  return right_answer(cell, half);
}

// The loop that looks for a subnormal's leading bit forgot that -0 has none.
Answer normalises_zero(const Conversion& cell, std::uint64_t code) {
  if (code != 0 && (code & 0x7C) == 0) {
    volatile unsigned mantissa = code & 3;
    while ((mantissa & 4) == 0) mantissa = mantissa << 1;
  }
  return right_answer(cell, code);
}

}  // namespace

Converters call_faults() {
  return {
      {"scalar_tail_chops", scalar_tail_chops},     {"nan_spreads", nan_spreads},
      {"tail_flags_dropped", tail_flags_dropped},   {"overflow_not_sticky", overflow_not_sticky},
      {"whole_vector_stored", whole_vector_stored}, {"error_on_odd_count", error_on_odd_count},
      {"aborts_on_nan", each<aborts_on_nan>},       {"exits_on_infinity", each<exits_on_infinity>},
      {"throws_on_nan", each<throws_on_nan>},       {"normalises_zero", each<normalises_zero>}};
}

}  // namespace castcheck::catalogue
