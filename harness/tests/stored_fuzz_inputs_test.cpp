// A corpus holds raw bytes, so they must keep the meaning that the first release gave them.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "harness/fuzzing/decode.h"
#include "harness/fuzzing/parsers.h"
#include "harness/scripts/script.h"
#include "model/device_names.h"
#include "model/digest.h"
#include "model/names.h"
#include "reports/report.h"

namespace castcheck {
namespace {

std::string meaning_of(Suite suite, const Bytes& bytes) {
  if (suite == Suite::parser) return std::string(fuzzed_parser_name(bytes));
  const Case saved = decode_case(suite, bytes, FuzzedCells(builtin_cells()));
  std::uint64_t hash = 0;
  if (const auto* call = std::get_if<ConversionCase>(&saved)) {
    for (const std::uint64_t input : call->inputs) hash = mix(hash ^ input);
    return fmt::format("{}, {} inputs at offset {}, {:016X}", describe(call->cell),
                       call->inputs.size(), call->offset, hash);
  }
  const Scenario& scenario = std::get<ScriptCase>(saved).scenario;
  for (const Step& step : scenario.steps) hash = digest(step_text(step), hash);
  return fmt::format("{} steps on {}, {:016X}", scenario.steps.size(), name(scenario.setup.product),
                     hash);
}

TEST(StoredFuzzInputs, DecodeAsInTheFirstRelease) {
  std::ifstream file(CASTCHECK_SOURCE_DIR "/reports/tests/version-1/fuzz-inputs.txt");
  std::string suite;
  std::string hex;
  std::string meaning;
  std::getline(file, meaning);  // the title
  int rows = 0;
  for (; std::getline(file >> suite >> hex >> std::ws, meaning); ++rows) {
    Bytes bytes;
    for (std::size_t i = 0; i < hex.size(); i += 2) bytes.push_back(*parse_hex(hex.substr(i, 2)));
    EXPECT_EQ(meaning_of(parse_suite(suite), bytes), meaning) << suite << ' ' << hex;
  }
  EXPECT_EQ(rows, 215);
}

}  // namespace
}  // namespace castcheck
