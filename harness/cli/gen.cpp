#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "harness/cases/scenarios/unknowns.h"
#include "harness/checks/files/generate.h"
#include "harness/cli/block_files.h"
#include "harness/cli/options.h"
#include "harness/os/file.h"
#include "harness/scripts/script.h"
#include "model/device_names.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

// Thousands of cells at a whole level would fill a disk.
constexpr std::size_t kUsualInputsInAFolder = 1000;

Level parse_gen_level(const std::string& text) {
  if (parse_level(text) != Level::exhaustive) return parse_level(text);
  throw std::invalid_argument("gen writes quick or standard; only `run` sweeps all 2^32 inputs");
}

GenOptions read_gen_options(const Arguments& arguments) {
  return {.level = parse_gen_level(arguments.text_or("--level", "standard")),
          .seed = arguments.number("--seed").value_or(kDefaultSeed),
          .most = arguments.number("--max", 1, std::uint64_t{1} << 32),
          .policy = read_policy(arguments),
          .packed = arguments.has("--packed"),
          .product = parse_product(arguments.text_or("--product", "ascend950")),
          .start = parse_start(arguments.text_or("--start", "reset"))};
}

int generate_files(const Arguments& arguments) {
  refuse_options(arguments, {"--suite", "--product", "--start"}, "goes with --out DIR");
  const Conversion cell = read_cell(arguments);
  GenOptions options = read_gen_options(arguments);
  options.packed = read_packed(arguments, cell.from, cell.to);
  std::vector<std::string> paths = {arguments.text("INPUTS")};
  if (arguments.has("EXPECTED")) paths.push_back(arguments.text("EXPECTED"));
  options.form = read_form(arguments, {}, paths);
  options.random_path = read_random_path(arguments, cell);
  const std::size_t count = write_vector_files(arguments.text("INPUTS"),
                                               arguments.text_if_any("EXPECTED"), cell, options);
  fmt::print(stderr, "{}: {}\n", describe(cell), counted(count, "input"));
  return 0;
}

int generate_folder(const Arguments& arguments) {
  refuse_options(arguments, {"INPUTS", "--random"},
                 "cannot go with --out, which names the files itself");
  GenOptions options = read_gen_options(arguments);
  options.form = parse_form(arguments.text_or("--form", "bin"));
  std::set<Suite> suites = {Suite::conversion};
  if (arguments.has("--suite"))
    suites = read_suites(arguments, {Suite::conversion, Suite::device, Suite::scalar});
  if (!suites.contains(Suite::device))
    refuse_options(arguments, {"--product", "--start"}, "needs --suite device");
  std::vector<Conversion> cells;
  if (suites.erase(Suite::conversion) == 0) {
    refuse_options(
        arguments,
        {"--from", "--to", "--round", "--sat", "--profile", "--ctrl", "--form", "--packed"},
        "applies only to --suite conversion");
    if (!arguments.has("--level")) options.level = Level::quick;
  } else if (!suites.empty()) {
    throw std::invalid_argument(
        "--max counts other things for conversions and for scripts; "
        "give each its own --out");
  } else {
    cells = arguments.has("--ctrl") ? std::vector{read_cell(arguments)}
                                    : select_cells(read_filter(arguments));
    if (!options.most && !arguments.has("--level")) options.most = kUsualInputsInAFolder;
  }
  const std::string& folder = arguments.text("--out");
  if (folder == kStandardStream) {
    throw std::invalid_argument("--out takes a folder; for standard output, give - as INPUTS");
  }
  const Manifest manifest =
      write_vector_folder(folder, cells, {suites.begin(), suites.end()}, options);
  fmt::print(
      stderr,
      "{} in {}. Answer inputs/ into results/, under the names in expected/, then run\n"
      "  castcheck verify {}\n",
      cells.empty() ? counted(manifest.scripts.size(), "script") : counted(cells.size(), "cell"),
      printable(folder), printable(shell_quoted(folder)));
  return 0;
}

int generate_unknowns(const Arguments& arguments) {
  for (const auto& given : arguments.given) {
    const std::string& option = given.first;
    if (option != "--unknowns" && option != "--suite" && option != "--product" &&
        option != "--start")
      throw std::invalid_argument(option +
                                  " cannot go with --unknowns, which writes one fixed script");
  }
  if (arguments.has("--suite") && lowercase(arguments.text("--suite")) != name(Suite::device))
    throw std::invalid_argument("--unknowns needs --suite device");
  const std::string script =
      unknowns_script(parse_product(arguments.text_or("--product", "ascend950")),
                      parse_start(arguments.text_or("--start", "kernel")));
  const std::string& path = arguments.text("--unknowns");
  if (path == kStandardStream) {
    fmt::print("{}", script);
  } else if (std::filesystem::is_regular_file(path) &&
             read_file(path, kMostScriptBytes) != script) {
    throw file_error(path, "",
                     "this file may hold a board's results; move it away, or name another");
  } else {
    write_file(path, script);
  }
  return 0;
}

int generate(const Arguments& arguments) {
  if (arguments.has("--unknowns")) return generate_unknowns(arguments);
  if (arguments.has("--block")) {
    const GenOptions options = read_gen_options(arguments);
    return generate_block_files(arguments, options.level, options.seed);
  }
  if (arguments.has("--out")) return generate_folder(arguments);
  if (names_a_circuit(arguments.text_or("INPUTS", "")) && !arguments.has("--form"))
    return generate_circuit(arguments);
  if (arguments.has("INPUTS")) return generate_files(arguments);
  throw std::invalid_argument("give a file for the inputs, or --out DIR; see --help");
}

}  // namespace

Command gen_command() {
  const Options own = {
      block_option("Write a quantizer's INPUTS, or with --to a dequantizer's SCALES and ELEMENTS, "
                   "for this block format"),
      {"--level", "LEVEL", "quick or standard (the default, except for scripts)"},
      {"--seed", "N", "Seed of the random inputs; 1 by default"},
      {"--max", "N", "At most this many inputs for a cell, or scenarios for a check"},
      packed_option(),
      random_option(),
      {"--out", "DIR", "Write many cells and a manifest; --from to --profile are then filters"},
      {"--form", "txt|csv|bin|npy",
       "Of - (standard output), or of the files in DIR, where it is bin by default"},
      {"--suite", "SUITES", "Write scripts of the device or scalar suite into DIR"},
      {"--product", "NAME", "The device that will answer the scripts; ascend950 by default"},
      {"--start", "START", "Where that device begins: reset (the default), kernel or compiled"},
      {"--unknowns", "FILE", "Write the one script that would settle the device model's unknowns"},
      {"[INPUTS]", "",
       "A .bin or .npy of inputs; a lone .txt or .csv gets results and flags too; a .v gets the "
       "golden circuit"},
      {"[EXPECTED]", "", "The reference's results"},
  };
  return {"gen", "Write inputs and expected results, for a device or a test bench",
          "castcheck gen --from f32 --to f16 --level quick inputs.bin expected.bin",
          joined({cell_options(), convention_options(), own}), generate};
}

}  // namespace castcheck::cli
