#include <fmt/format.h>

#include <algorithm>

#include "harness/checks/device/ir_review.h"
#include "harness/cli/options.h"
#include "harness/text/values.h"
#include "model/device_names.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

// Each cast reads them in its own source format, so only what is no number at all is an error.
std::vector<std::string> read_ir_inputs(const Arguments& arguments) {
  std::vector<std::string> inputs;
  if (!arguments.has("--input")) return inputs;
  for (std::string values : arguments.given.at("--input")) {
    std::replace_if(
        values.begin(), values.end(), [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
    for (const std::string_view word : words_of(values))
      inputs.emplace_back(word == "true" ? "1" : word == "false" ? "0" : word);
  }
  if (inputs.empty()) throw std::invalid_argument("--input takes values, such as 1.5,300,nan");
  for (const std::string& input : inputs) parse_value(Format::f64, input);
  return inputs;
}

struct IrTotals {
  std::uint64_t casts = 0;
  std::uint64_t refused = 0;
  std::uint64_t warnings = 0;
  std::uint64_t errors = 0;

  void complain(const std::string& message) {
    ++errors;
    std::fflush(stdout);
    fmt::print(stderr, "castcheck: {}\n", printable(message));
  }
};

int review_ir_files(const Arguments& arguments) {
  const Product product = parse_product(arguments.text_or("--product", "ascend950"));
  const std::vector<std::string> inputs = read_ir_inputs(arguments);
  IrTotals totals;
  for (const std::string& path : arguments.given.at("FILES")) {
    try {
      const Source source = file_or_standard_input(path);
      for_each_ir_cast(*source, [&](const IrCast& found) {
        if (!found.unreadable.empty()) {
          return totals.complain(file_error(source->name(), fmt::format("line {}", found.line),
                                            "cannot read this vcast: " + found.unreadable)
                                     .what());
        }
        const IrReview review = review_ir_cast(found, product, inputs);
        fmt::print("{}:{}: {}", printable(source->name()), found.line, review.text);
        ++totals.casts;
        totals.refused += review.refused ? 1 : 0;
        totals.warnings += review.warnings;
      });
    } catch (const std::runtime_error& error) {
      totals.complain(error.what());
    }
  }
  const int status = totals.errors > 0 ? 2 : totals.refused > 0 ? 1 : 0;
  if (totals.casts == 0 && status == 0) {
    fmt::print("no hivm.hir.vcast was found\n");
    return status;
  }
  fmt::print("\n{}  {} in a compiled kernel on {}: {} refused, {}{}\n",
             std::array{"PASS", "FAIL", "INCOMPLETE"}[status], counted(totals.casts, "cast"),
             name(product), with_commas(totals.refused), counted(totals.warnings, "warning"),
             totals.errors == 0 ? "" : "; " + counted(totals.errors, "reading error"));
  return status;
}

}  // namespace

Command mlir_command() {
  return {"mlir",
          "Say what each hivm.hir.vcast in an IR dump does, and whether it compiles",
          "castcheck mlir kernel.mlir --product atlas-a2 --input 1.5,300,nan",
          {{"--product", "NAME", "Whose verifier and whose kernels; ascend950 by default"},
           {"--input", "VALUES", "Also show each cast's results for these, separated by commas"},
           {"FILES...", "", "AscendNPU IR as text; - is standard input"}},
          review_ir_files};
}

}  // namespace castcheck::cli
