// Inputs, and the reference's results for them, as files.
#pragma once

#include "harness/cases/inputs.h"
#include "harness/vectors/manifest.h"
#include "harness/vectors/writer.h"
#include "model/device.h"
#include "reports/policy.h"

namespace castcheck {

struct GenOptions {
  Level level = Level::standard;
  std::uint64_t seed = 0;
  std::optional<std::size_t> most;  // inputs of a cell, or scenarios of a check
  Policy policy;
  bool packed = false;
  std::optional<Form> form;  // of a folder's files, or of a file whose name does not tell
  Product product = Product::ascend950;
  Start start = Start::reset;
  std::optional<std::string> random_path;  // for the R of a lone cell
};

// A lone text file gets the results too. Returns the number of inputs.
std::size_t write_vector_files(const std::string& inputs_path,
                               const std::optional<std::string>& expected_path,
                               const Conversion& cell, const GenOptions& options);

// Writes inputs/, expected/, an empty results/, and last the manifest. Refuses a folder that holds
// results already, which would answer other inputs.
Manifest write_vector_folder(const std::string& folder, const std::vector<Conversion>& cells,
                             const std::vector<Suite>& script_suites, const GenOptions& options);

}  // namespace castcheck
