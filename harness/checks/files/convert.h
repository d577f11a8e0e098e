// Converts a file of any size, a block at a time.
#pragma once

#include <string>

#include "harness/targets/engine.h"
#include "harness/vectors/rows.h"
#include "reports/policy.h"

namespace castcheck {

struct FileConversion {
  Conversion cell;
  Engine engine = Engine::impl;
  bool packed = false;
  bool values = false;
  std::optional<Form> form;           // for a path that does not tell, such as -
  std::optional<std::string> random;  // the file of R, for a mode with given bits
  Policy policy;
};

// A file `to` is written whole, or not at all.
void convert_file(const FileConversion& job, const std::string& from, const std::string& to);

}  // namespace castcheck
