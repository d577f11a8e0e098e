#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "harness/checks/proof/golden/golden.h"
#include "harness/cli/options.h"
#include "harness/os/file.h"
#include "harness/os/source.h"

namespace castcheck::cli {
namespace {

// Several can then stand in one design, and no file's name makes a keyword of it.
std::string golden_module_name(const std::string& path) {
  std::string name = std::filesystem::path(path).stem();
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.starts_with("golden") ? name : "golden_" + name;
}

}  // namespace

bool names_a_circuit(const std::string& path) {
  return extension_of(path) == ".v" || extension_of(path) == ".sv";
}

int generate_circuit(const Arguments& arguments) {
  refuse_options(arguments,
                 {"EXPECTED", "--level", "--seed", "--max", "--packed", "--random", "--suite",
                  "--product", "--start"},
                 "does not go with a golden circuit");
  const Conversion cell = read_cell(arguments);
  const std::string& path = arguments.text("INPUTS");
  const std::string module = golden_module_name(path);
  const std::string text = golden_module(module, cell, read_policy(arguments));
  constexpr std::size_t kLargestCircuit = std::size_t{1} << 28;
  if (std::filesystem::is_regular_file(path) &&
      !read_file(path, kLargestCircuit).starts_with(kGoldenMark))
    throw file_error(path, "", "this file is no golden circuit; move it away, or name another");
  write_file(path, text);
  fmt::print(stderr, "{}: module {}\n", describe(cell), module);
  return 0;
}

}  // namespace castcheck::cli
