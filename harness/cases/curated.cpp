#include "harness/cases/curated.h"

#include <sstream>
#include <stdexcept>

#include "castcheck/reference.h"
#include "harness/text/lines.h"
#include "model/cells.h"
#include "model/names.h"

namespace castcheck {

extern const char* const kCuratedCsv;

namespace {

std::vector<CuratedVector> read_curated_vectors() {
  std::vector<CuratedVector> vectors;
  const Source source = memory_source("curated.csv", kCuratedCsv);
  for (LineReader lines(*source); lines.next();) {
    const std::string& line = lines.line();
    if (line.empty() || line.starts_with('#') || line.starts_with("from,")) continue;
    std::vector<std::string> fields;
    std::istringstream row(line);
    for (std::string field; std::getline(row, field, ',');) fields.push_back(field);
    const auto code = [&](std::size_t column) { return parse_hex(fields.at(column)).value(); };
    const Conversion cell{parse_format(fields.at(0)), parse_format(fields.at(1)),
                          parse_round(fields.at(2)), parse_on_off(fields.at(3)),
                          parse_profile(fields.at(4))};
    vectors.push_back({cell, code(5), code(6), static_cast<Flags>(code(7)), fields.at(10)});
  }
  return vectors;
}

}  // namespace

const std::vector<CuratedVector>& curated_vectors() {
  static const std::vector<CuratedVector> vectors = read_curated_vectors();
  return vectors;
}

void require_reference_agrees_with_curated_vectors() {
  for (const CuratedVector& vector : curated_vectors()) {
    const reference::Result result = reference::convert(vector.cell, vector.input);
    if (result.bits != vector.expected || result.flags != vector.flags) {
      throw std::logic_error("this build's reference is wrong for " + describe(vector.cell) +
                             " at " + hex_code(vector.cell.from, vector.input) + ": " + vector.why);
    }
  }
}

}  // namespace castcheck
