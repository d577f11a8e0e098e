#include "harness/checks/files/generate.h"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>

#include "harness/cases/draws.h"
#include "harness/checks/files/choose_scenarios.h"
#include "harness/checks/files/input_digests.h"
#include "harness/judge/judge.h"
#include "harness/judge/play.h"
#include "harness/vectors/side_file.h"
#include "model/hash.h"
#include "model/names.h"
#include "model/standard.h"
#include "model/stochastic.h"

namespace castcheck {
namespace {

Codes level_or_fewer(Format from, Format to, const GenOptions& options) {
  Codes inputs = level_inputs(from, to, options.level, options.seed);
  if (!options.most || inputs.size() <= *options.most) return inputs;
  return thinned_inputs(from, to, *options.most, options.seed);
}

struct VectorInputs {
  Codes codes;
  std::vector<std::uint32_t> randoms;  // in a mode with given bits
};

// Under `stochastic` the inputs for bias follow, over and over; --max leaves them half of the rows.
void add_draws(const Conversion& cell, const GenOptions& options, Codes& codes) {
  const std::size_t usual = kDrawnInputs * (options.level == Level::quick ? 128 : 1024);
  const std::size_t draws = options.most ? *options.most - codes.size() : usual;
  const Codes drawn = inputs_to_draw(cell.from, cell.to, kDrawnInputs, options.seed);
  for (std::size_t i = 0; i < draws && !drawn.empty(); ++i)
    codes.push_back(drawn[i % drawn.size()]);
}

VectorInputs vector_inputs(const Conversion& cell, const GenOptions& options) {
  constexpr std::size_t kMostRandomsOfAnInput = 6;
  GenOptions fewer = options;
  if (options.most && is_stochastic(cell.round))
    fewer.most = std::max<std::size_t>(
        *options.most / (takes_random_bits(cell.round) ? kMostRandomsOfAnInput : 2), 1);
  Codes codes = level_or_fewer(cell.from, cell.to, fewer);
  if (cell.round == Round::stochastic) add_draws(cell, options, codes);
  if (!takes_random_bits(cell.round)) return {std::move(codes)};
  VectorInputs inputs;
  for (const std::uint64_t code : codes) {
    for (const std::uint32_t random :
         randoms_to_try(cell.round, code, reference::place(cell.from, cell.to, code))) {
      if (inputs.codes.size() == options.most) break;
      inputs.codes.push_back(code);
      inputs.randoms.push_back(random);
    }
  }
  return inputs;
}

// Under `stochastic` they are one right set of answers among many.
Rows expected_rows(const Conversion& cell, const GenOptions& options, const VectorInputs& inputs) {
  const std::size_t count = inputs.codes.size();
  Rows rows{count, to_bytes(cell.from, inputs.codes), Bytes(count * element_size(cell.to))};
  const Expectation expectation = expectation_under(options.policy, cell);
  Random generator{options.seed};
  for (std::size_t i = 0; i < count; ++i) {
    reference::Placement placed = reference::place(cell.from, cell.to, inputs.codes[i]);
    if (!inputs.randoms.empty()) placed.random = inputs.randoms[i];
    if (cell.round == Round::stochastic) placed.random = generator.next() < placed.fraction ? 1 : 0;
    const reference::Result result = expectation.result(cell, placed);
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
  VectorInputs inputs;
  std::uint64_t digest = 0;
  std::optional<RandomFileEntry> random;
  for (const Conversion& cell : cells) {
    const std::string pair = fmt::format("{}-{}", name(cell.from), name(cell.to));
    const std::string file = fmt::format("{}-{}-{}-{}.{}", pair, name(cell.round),
                                         on_off(cell.saturate), name(cell.profile), extension);
    // A stochastic mode has inputs of its own.
    const std::string stem = is_stochastic(cell.round)
                                 ? fmt::format("inputs/{}-{}", pair, name(cell.round))
                                 : "inputs/" + pair;
    const FileSet files{fmt::format("{}.{}", stem, extension), "expected/" + file,
                        "results/" + file};
    const bool are_new =
        manifest.cells.empty() || manifest.cells.back().files.inputs != files.inputs;
    if (are_new) inputs = vector_inputs(cell, options);
    const Rows rows = expected_rows(cell, options, inputs);
    FileSpec spec{cell.from, cell.to, Content::inputs, options.packed};
    if (are_new) {
      random.reset();
      if (takes_random_bits(cell.round)) random = {fmt::format("{}-random.{}", stem, extension)};
      OutputBatch read_back_at_once;
      write_rows(folder + "/" + files.inputs, spec, rows);
      if (random) write_random_file(folder + "/" + random->path, {}, inputs.randoms);
      read_back_at_once.commit();
      digest = digest_of_inputs(folder + "/" + files.inputs, spec);
      if (random)
        random->digest = digest_of_inputs(folder + "/" + random->path, random_file_spec());
    }
    spec.content = Content::results;
    write_rows(folder + "/" + files.expected, spec, rows);
    manifest.cells.push_back({cell, rows.count, files, digest, random});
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
  choose_scenarios(suite, {options.level, options.seed}, options.product, options.start,
                   options.most, write);
}

}  // namespace

std::size_t write_vector_files(const std::string& inputs_path,
                               const std::optional<std::string>& expected_path,
                               const Conversion& cell, const GenOptions& options) {
  const Content content = !expected_path && is_text(written_form_of(inputs_path, options.form))
                              ? Content::both
                              : Content::inputs;
  if (expected_path && resolved(inputs_path) == resolved(*expected_path)) {
    throw std::invalid_argument("INPUTS and EXPECTED are the same file");
  }
  for (const std::string& path : {inputs_path, expected_path.value_or(inputs_path)}) {
    if (options.random_path && resolved(*options.random_path) == resolved(path))
      throw std::invalid_argument("--random needs a file of its own");
  }
  RowWriter inputs(inputs_path, {cell.from, cell.to, content, options.packed, options.form});
  std::optional<RowWriter> expected;
  if (expected_path) {
    expected.emplace(*expected_path,
                     FileSpec{cell.from, cell.to, Content::results, options.packed, options.form});
  }
  const VectorInputs asked = vector_inputs(cell, options);
  const Rows rows = expected_rows(cell, options, asked);
  inputs.write(rows);
  if (expected) expected->write(rows);
  if (options.random_path) write_random_file(*options.random_path, {}, asked.randoms);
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
                    .tininess = options.policy.tininess,
                    .notexact = options.policy.notexact,
                    .packed = options.packed};
  if (!std::all_of(cells.begin(), cells.end(),
                   [](const Conversion& cell) { return is_standard(cell); }))
    manifest.version = kManifestVersion;
  add_cells(folder, cells, options, manifest);
  for (const Suite suite : script_suites) add_scripts(folder, suite, options, manifest);
  write_file(manifest_path(folder), manifest_to_json(manifest));
  return manifest;
}

}  // namespace castcheck
