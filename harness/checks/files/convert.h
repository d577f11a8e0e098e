// Converts a file of any size, a block at a time.
#pragma once

#include <string>

#include "castcheck/types.h"

namespace castcheck {

enum class Engine : std::uint8_t { impl, reference };

// `to` is written whole, or not at all.
void convert_file(const Conversion& cell, Engine engine, bool packed, const std::string& from,
                  const std::string& to);

}  // namespace castcheck
