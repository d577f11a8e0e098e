#include "harness/cli/options.h"

#include <fmt/format.h>

#include "model/format.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

std::optional<unsigned> read_layout(const Arguments& arguments) {
  if (!arguments.has("--layout")) return std::nullopt;
  constexpr std::array<std::string_view, 8> kLayouts = {"0",    "1",   "2",   "3",
                                                        "zero", "one", "two", "three"};
  return parse_choice("layout", arguments.text("--layout"), kLayouts) % 4;
}

}  // namespace

void refuse_options(const Arguments& arguments, std::initializer_list<const char*> names,
                    const std::string& reason) {
  for (const char* option : names) {
    if (arguments.has(option)) throw std::invalid_argument(option + (" " + reason));
  }
}

Option packed_option() {
  return {"--packed", "", "A .bin file of a four-bit format has two elements to a byte, low first"};
}

bool read_packed(const Arguments& arguments, Format from, Format to) {
  if (!arguments.has("--packed")) return false;
  if (info(from).bits == 4 || info(to).bits == 4) return true;
  throw std::invalid_argument(
      fmt::format("--packed is for four-bit formats, not for {} -> {}", name(from), name(to)));
}

Options dump_options() {
  return {
      packed_option(),
      {"--offset", "N", "Skip this many elements (not bytes) at the start of the results"},
      {"--count", "N", "Take this many answers; the rest of each file is padding"},
      {"--layout", "0..3", "The narrower side is interleaved, as by astype with this layout"},
  };
}

DumpLayout read_dump_layout(const Arguments& arguments) {
  return {arguments.has("--packed"), arguments.number("--offset").value_or(0),
          arguments.number("--count", 1), read_layout(arguments)};
}

Answers read_answers(const Arguments& arguments, Format from, Format to,
                     const std::vector<std::string>& paths) {
  if (paths.empty() || paths.size() > 2) {
    throw std::invalid_argument("give INPUTS and RESULTS, or one .txt or .csv file with both");
  }
  DumpLayout dump = read_dump_layout(arguments);
  dump.packed = read_packed(arguments, from, to);
  return {from, to, paths.size() == 2 ? file_source(paths[0]) : nullptr, file_source(paths.back()),
          dump};
}

}  // namespace castcheck::cli
