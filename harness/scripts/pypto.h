// PyPTO's spellings, so that a line can be pasted from a kernel.
#pragma once

#include <bitset>
#include <string_view>

#include "model/device.h"

namespace castcheck {

using RegisterMask = std::bitset<kRegisterBytes>;

// "pl.CastLayout.ZERO" is "ZERO", if CastLayout is among the `enums` that may stand here.
std::string_view unqualified(std::string_view word,
                             std::initializer_list<std::string_view> enums = {});

// Also "pl.DT_INT16".
Format parse_script_format(std::string_view word);
bool is_script_format(std::string_view word);

// What create_mask gives: the bit of the lowest byte of each element that the pattern selects.
RegisterMask mask_of_pattern(std::string_view pattern, Format format);

}  // namespace castcheck
