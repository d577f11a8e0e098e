// What the catalogue's sources share.
#pragma once

#include <map>
#include <string_view>

#include "castcheck/convert.h"
#include "castcheck/plugin.h"
#include "model/elements.h"

namespace castcheck::catalogue {

inline Conversion cell_of(const castcheck_call* call) {
  const castcheck_cell& raw = call->cell;
  return {static_cast<Format>(raw.from), static_cast<Format>(raw.to), static_cast<Round>(raw.round),
          raw.saturate != 0, static_cast<Profile>(raw.profile)};
}

struct Answer {
  std::uint64_t bits = 0;
  Flags flags = 0;
};

// The built-in library's answer.
Answer right_answer(const Conversion& cell, std::uint64_t input);

// The built-in library, with whichever flags the call wants.
int convert_correctly(const castcheck_call* call);

// A batch function from one of a cell and a code, which gives a code or an Answer.
template <auto kElement>
int each(const castcheck_call* call) {
  const Conversion cell = cell_of(call);
  for (std::size_t i = 0; i < call->count; ++i) {
    const Answer answer{kElement(cell, load_element(call->input, element_size(cell.from), i))};
    store_element(call->output, element_size(cell.to), i, answer.bits);
    if (call->element_flags != nullptr) call->element_flags[i] = answer.flags;
  }
  return CASTCHECK_OK;
}

using Converters = std::map<std::string_view, castcheck_convert_fn>;

Converters element_faults();
Converters call_faults();
Converters shape_faults();

// False if there is no device or scalar target of that name.
bool offer_operations(castcheck_host* host, std::string_view name);

// False if there is no quantizer of that name.
bool offer_quantizers(castcheck_host* host, std::string_view name);

}  // namespace castcheck::catalogue
