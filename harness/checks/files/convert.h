// Converts a file of any size, a block at a time.
#pragma once

#include <string>

#include "harness/vectors/rows.h"

namespace castcheck {

enum class Engine : std::uint8_t { impl, reference };

// A file `to` is written whole, or not at all. `form` is for a path that does not tell, such as -.
void convert_file(const Conversion& cell, Engine engine, bool packed, std::optional<Form> form,
                  const std::string& from, const std::string& to);

}  // namespace castcheck
