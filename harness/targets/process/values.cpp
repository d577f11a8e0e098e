#include "harness/targets/process/values.h"

#include <fmt/format.h>

#include "castcheck/reference.h"
#include "harness/targets/buffers.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/encode.h"

namespace castcheck::protocol {
namespace {

// The code in `to` of the very same value, if it has one. The formats differ.
std::optional<std::uint64_t> recode(Format from, Format to, std::uint64_t code) {
  // A conversion into bool raises no flag, whatever it loses.
  const Format via = to == Format::boolean ? Format::u8 : to;
  const reference::Result result = reference::convert({from, via}, code);
  const bool same = reference::is_nan_code(from, code) ? has_nan(to) : result.flags == 0;
  return same && result.bits <= code_mask(to) ? std::optional(result.bits) : std::nullopt;
}

std::optional<std::uint64_t> result_code(Format format, std::uint64_t code, Format to) {
  if (format == to) return code;
  if (code > code_mask(format)) {
    throw TargetFailure(Fault::bad_reply, fmt::format("returned {}, which is no code of {}",
                                                      hex_code(format, code), name(format)));
  }
  return recode(format, to, code);
}

}  // namespace

Format widened(Format format) {
  if (format == Format::i4) return Format::i8;
  if (format == Format::u4) return Format::u8;
  const bool rare = format == Format::bf16 || (is_float(format) && info(format).bits <= 8);
  return rare ? Format::f32 : format;
}

void write_inputs(const Call& call, Format format, void* elements) {
  const Format from = call.cell.from;
  for (std::size_t i = 0; i < call.count; ++i) {
    std::uint64_t code = load_element(call.input, element_size(from), i);
    if (format != from) {
      // The shift keeps a NaN's payload, which is what careless rounding code trips over.
      code = from == Format::bf16 ? code << 16 : reference::convert({from, format}, code).bits;
    }
    store_element(elements, element_size(format), i, code);
  }
}

void read_results(Format format, const void* elements, const Call& call) {
  for (std::size_t i = 0; i < call.count; ++i) {
    std::uint64_t code = load_element(elements, element_size(format), i);
    if (format == Format::i4 && code >= 0xF8) code &= 0xF;  // sign-extended
    if (const auto result = result_code(format, code, call.cell.to)) {
      store_element(call.output, element_size(call.cell.to), i, *result);
    } else if (call.uncoded != nullptr) {
      call.uncoded->push_back({i, format, code});
    } else {
      throw failure_of({i, format, code}, call.cell.to);
    }
  }
}

}  // namespace castcheck::protocol
