// Formats whose name is their definition: int2, or e5m6:nan=ieee:bias=12.
#pragma once

#include <optional>
#include <string>

#include "model/format.h"

namespace castcheck {

// The record that lower-case text describes, with no name or number yet. Nothing if the text does
// not begin as a descriptor does; throws std::invalid_argument, with the cause, for a bad one.
std::optional<FormatInfo> parse_descriptor(std::string_view text);

// The one spelling of an integer or a float with fixed fields: keys in order, defaults left out.
std::string descriptor_of(const FormatInfo& row);

// An integer, or a float with an added name such as tf32, is that format. A float that spells a
// standard one stays apart from it, since some rules go by those names.
Format format_of(const FormatInfo& described);

}  // namespace castcheck
