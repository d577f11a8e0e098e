#include "harness/checks/files/generate.h"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>

#include "harness/checks/files/choose_scenarios.h"
#include "harness/checks/files/input_digests.h"
#include "harness/judge/judge.h"
#include "harness/judge/play.h"
#include "model/names.h"

namespace castcheck {
namespace {

Codes vector_inputs(Format from, Format to, const GenOptions& options) {
  Codes inputs = level_inputs(from, to, options.level, options.seed);
  if (!options.most || inputs.size() <= *options.most) return inputs;
  return thinned_inputs(from, to, *options.most, options.seed);
}

Rows expected_rows(const Conversion& cell, const Policy& policy, const Codes& inputs) {
  Rows rows{inputs.size(), to_bytes(cell.from, inputs),
            Bytes(inputs.size() * element_size(cell.to))};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const reference::Result result = expected_result(policy, cell, inputs[i]);
    store_element(rows.results.data(), element_size(cell.to), i, result.bits);
    rows.flags.push_back(result.flags);
  }
  return rows;
}

std::filesystem::path resolved(const std::string& path) {
  std::error_code error;
  const auto full = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path == kStandardStream ? "/dev/stdout" : path), error);
  return error ? std::filesystem::path(path) : full;
}

void prepare_vector_folder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::directory_iterator(folder + "/results", missing) != fs::directory_iterator()) {
    throw file_error(folder + "/results", "",
                     "holds answers to earlier inputs; move them away, or give another --out");
  }
  for (const char* part : {"/inputs", "/expected", "/results"}) prepare_folder(folder + part, 0);
  // If this run is cut short, the folder must not look whole.
  fs::remove(manifest_path(folder));
}

void write_rows(const std::string& path, const FileSpec& spec, const Rows& rows) {
  RowWriter writer(path, spec);
  writer.write(rows);
  writer.commit();
}

void add_cells(const std::string& folder, const std::vector<Conversion>& cells,
               const GenOptions& options, Manifest& manifest) {
  const std::string_view extension = name(options.form.value_or(Form::bin));
  Codes inputs;
  std::uint64_t digest = 0;
  for (const Conversion& cell : cells) {
    const std::string pair = fmt::format("{}-{}", name(cell.from), name(cell.to));
    const std::string file = fmt::format("{}-{}-{}-{}.{}", pair, name(cell.round),
                                         on_off(cell.saturate), name(cell.profile), extension);
    const FileSet files{fmt::format("inputs/{}.{}", pair, extension), "expected/" + file,
                        "results/" + file};
    const bool new_pair =
        manifest.cells.empty() || manifest.cells.back().files.inputs != files.inputs;
    if (new_pair) inputs = vector_inputs(cell.from, cell.to, options);
    const Rows rows = expected_rows(cell, options.policy, inputs);
    FileSpec spec{cell.from, cell.to, Content::inputs, options.packed};
    if (new_pair) {
      OutputBatch read_back_at_once;
      write_rows(folder + "/" + files.inputs, spec, rows);
      read_back_at_once.commit();
      digest = digest_of_inputs(folder + "/" + files.inputs, spec);
    }
    spec.content = Content::results;
    write_rows(folder + "/" + files.expected, spec, rows);
    manifest.cells.push_back({cell, inputs.size(), files, digest});
  }
}

// "astype f32 -> f16 rint" is "astype-f32-f16-rint".
std::string file_stem(const std::string& check) {
  std::string stem;
  for (const char c : lowercase(check)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      stem += c;
    } else if (!stem.ends_with('-')) {
      stem += '-';
    }
  }
  return stem;
}

void add_scripts(const std::string& folder, Suite suite, const GenOptions& options,
                 Manifest& manifest) {
  std::map<std::string, unsigned> written;
  const auto write = [&](const std::string& check, const Scenario& scenario) {
    const std::string stem = file_stem(check);
    const std::string file = fmt::format("{}-{}.txt", stem, ++written[stem]);
    const FileSet files{"inputs/" + file, "expected/" + file, "results/" + file};
    write_file(folder + "/" + files.inputs, write_script(scenario));
    write_file(folder + "/" + files.expected, write_script(scenario, expected_outcomes(scenario)));
    manifest.scripts.push_back({{suite, check}, files, digest_of_scenario(scenario)});
  };
  choose_scenarios(suite, {options.level, options.seed}, options.product, options.most, write);
}

}  // namespace

std::size_t write_vector_files(const std::string& inputs_path,
                               const std::optional<std::string>& expected_path,
                               const Conversion& cell, const GenOptions& options) {
  const Content content = !expected_path && is_text(form_of(inputs_path, options.form))
                              ? Content::both
                              : Content::inputs;
  if (expected_path && resolved(inputs_path) == resolved(*expected_path)) {
    throw std::invalid_argument("INPUTS and EXPECTED are the same file");
  }
  RowWriter inputs(inputs_path, {cell.from, cell.to, content, options.packed, options.form});
  std::optional<RowWriter> expected;
  if (expected_path) {
    expected.emplace(*expected_path,
                     FileSpec{cell.from, cell.to, Content::results, options.packed, options.form});
  }
  const Rows rows = expected_rows(cell, options.policy, vector_inputs(cell.from, cell.to, options));
  inputs.write(rows);
  if (expected) expected->write(rows);
  inputs.commit();
  if (expected) expected->commit();
  return rows.count;
}

Manifest write_vector_folder(const std::string& folder, const std::vector<Conversion>& cells,
                             const std::vector<Suite>& script_suites, const GenOptions& options) {
  prepare_vector_folder(folder);
  Manifest manifest{.level = std::string(name(options.level)),
                    .seed = options.seed,
                    .most = options.most,
                    .tininess = options.policy.tininess.value_or(Tininess::after),
                    .packed = options.packed};
  add_cells(folder, cells, options, manifest);
  for (const Suite suite : script_suites) add_scripts(folder, suite, options, manifest);
  write_file(manifest_path(folder), manifest_to_json(manifest));
  return manifest;
}

}  // namespace castcheck
