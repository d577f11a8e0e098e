#include "harness/cli/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/format.h"
#include "model/stochastic.h"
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

Option random_option() {
  return {"--random", "FILE", "For sr-a:N, sr-b:N and sr-c:N, a file of u32 with each input's R"};
}

std::optional<std::string> read_random_path(const Arguments& arguments, const Conversion& cell) {
  if (!takes_random_bits(cell.round)) {
    refuse_options(arguments, {"--random"}, "goes with sr-a:N, sr-b:N and sr-c:N");
    return std::nullopt;
  }
  const std::string path = arguments.text_or("--random", "");
  if (!path.empty() && path != kStandardStream) return path;
  throw std::invalid_argument(
      fmt::format("{} needs --random FILE, with each input's R", name(cell.round)));
}

Option packed_option() {
  return {"--packed", "",
          "A four-bit format has two elements to a byte, low first: in a .bin, or in an array of "
          "bytes that is read"};
}

bool read_packed(const Arguments& arguments, Format from, Format to) {
  if (!arguments.has("--packed")) return false;
  if (info(from).bits == 4 || info(to).bits == 4) return true;
  throw std::invalid_argument(
      fmt::format("--packed is for four-bit formats, not for {} -> {}", name(from), name(to)));
}

Option form_option() {
  return {"--form", "txt|csv|bin|npy",
          "Of - (standard input or output), or of a file whose extension does not tell"};
}

std::optional<Form> read_form(const Arguments& arguments, const std::vector<std::string>& read,
                              const std::vector<std::string>& written) {
  std::vector<std::string> paths = read;
  paths.insert(paths.end(), written.begin(), written.end());
  if (!arguments.has("--form")) {
    if (std::count(paths.begin(), paths.end(), kStandardStream) == 0) return std::nullopt;
    throw std::invalid_argument(
        "- has no extension to tell its form; give --form txt, csv, bin or npy");
  }
  const Form form = parse_form(arguments.text("--form"));
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if ((i < read.size() ? form_of : written_form_of)(paths[i], form) == form) return form;
  }
  throw std::invalid_argument(
      fmt::format("--form is for - and for names that do not tell, and the extension of {} does",
                  in_quotes(paths.back())));
}

Option values_option() {
  return {"--values", "", "An array of another type, such as float32, holds the format's values"};
}

bool read_values(const Arguments& arguments, const std::vector<std::string>& paths,
                 std::optional<Form> form) {
  if (!arguments.has("--values")) return false;
  for (const std::string& path : paths) {
    if (is_array(form_of(path, form))) return true;
  }
  throw std::invalid_argument("--values needs a file with a dtype: .npy, .npz or .safetensors");
}

Options dump_options() {
  return {
      form_option(),
      packed_option(),
      values_option(),
      {"--offset", "N", "Skip this many elements (not bytes) at the start of the results"},
      {"--count", "N", "Take this many answers; the rest of each file is padding"},
      {"--layout", "0..3", "The narrower side is interleaved, as by astype with this layout"},
  };
}

DumpLayout read_dump_layout(const Arguments& arguments) {
  return {arguments.has("--packed"),
          arguments.number("--offset").value_or(0),
          arguments.number("--count", 1),
          read_layout(arguments),
          std::nullopt,
          arguments.has("--values")};
}

Answers read_answers(const Arguments& arguments, Format from, Format to,
                     const std::vector<std::string>& paths) {
  if (paths.empty() || paths.size() > 2) {
    throw std::invalid_argument("give INPUTS and RESULTS, or one .txt or .csv file with both");
  }
  if (std::count(paths.begin(), paths.end(), kStandardStream) > 1) {
    throw std::invalid_argument("only one of INPUTS and RESULTS can be standard input");
  }
  DumpLayout dump = read_dump_layout(arguments);
  dump.packed = read_packed(arguments, from, to);
  dump.form = read_form(arguments, paths);
  dump.values = read_values(arguments, paths, dump.form);
  return {from, to, paths.size() == 2 ? vector_source(paths[0]) : nullptr,
          vector_source(paths.back()), dump};
}

}  // namespace castcheck::cli
