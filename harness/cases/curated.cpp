#include "harness/cases/curated.h"

#include <sstream>
#include <stdexcept>

#include "castcheck/reference.h"
#include "harness/text/lines.h"
#include "model/cells.h"
#include "model/names.h"
#include "model/rules.h"
#include "reference/encode.h"

namespace castcheck {

extern const char* const kBoardScript;
extern const char* const kCuratedCsv;
extern const char* const kPlatformsCsv;

namespace {

std::vector<CuratedVector> read_vectors(const char* file, const char* text) {
  std::vector<CuratedVector> vectors;
  const Source source = memory_source(file, text);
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
    const std::string why = fields.size() > 10 ? fields[10] : "so the platform answers";
    vectors.push_back({cell, code(5), code(6), static_cast<Flags>(code(7)), why});
  }
  return vectors;
}

void require_reference_gives(const CuratedVector& vector, bool any_nan) {
  const reference::Result result = reference::convert(vector.cell, vector.input);
  const Format to = vector.cell.to;
  const bool same =
      result.bits == vector.expected || (any_nan && reference::is_nan_code(to, result.bits) &&
                                         reference::is_nan_code(to, vector.expected));
  if (!same || result.flags != vector.flags) {
    throw std::logic_error("this build's reference is wrong for " + describe(vector.cell) + " at " +
                           hex_code(vector.cell.from, vector.input) + ": " + vector.why);
  }
}

}  // namespace

const std::vector<CuratedVector>& curated_vectors() {
  static const std::vector<CuratedVector> vectors = read_vectors("curated.csv", kCuratedCsv);
  return vectors;
}

const std::vector<CuratedVector>& platform_vectors() {
  static const std::vector<CuratedVector> vectors = read_vectors("platforms.csv", kPlatformsCsv);
  return vectors;
}

const Script& board_measurements() {
  static const Script script = parse_script(kBoardScript);
  return script;
}

void require_reference_agrees_with_curated_vectors() {
  for (const CuratedVector& vector : curated_vectors()) require_reference_gives(vector, false);
  for (const CuratedVector& vector : platform_vectors())
    require_reference_gives(vector, rules_of(vector.cell).nan == NanRule::any);
}

}  // namespace castcheck
