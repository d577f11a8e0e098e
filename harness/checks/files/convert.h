// Converts a file of any size, a block at a time.
#pragma once

#include <string>

#include "harness/vectors/rows.h"

namespace castcheck {

enum class Engine : std::uint8_t { impl, reference };

// A file `to` is written whole, or not at all. `form` is for a path that does not tell, such as -.
// `random` is the file of R, for a mode with given bits.
void convert_file(const Conversion& cell, Engine engine, bool packed, std::optional<Form> form,
                  const std::string& from, const std::string& to,
                  const std::optional<std::string>& random = {});

}  // namespace castcheck
