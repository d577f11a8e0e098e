#include "harness/checks/files/input_digests.h"

#include <filesystem>

#include "harness/scripts/script.h"
#include "harness/vectors/script_file.h"
#include "harness/vectors/side_file.h"
#include "model/device_names.h"
#include "model/digest.h"

namespace castcheck {

std::uint64_t digest_of_inputs(const std::string& path, const FileSpec& spec) {
  const Source source = file_source(path);
  const std::unique_ptr<RowReader> reader = open_rows(*source, spec);
  std::uint64_t hash = 0;
  for (Rows rows; reader->read(rows, kRowsPerBlock);) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::uint64_t element = load_element(rows.inputs.data(), element_size(spec.from), i);
      hash = mix(hash ^ checked_code(spec.from, element).value_or(element));
    }
  }
  return hash;
}

std::uint64_t digest_of_scenario(const Scenario& scenario) {
  std::uint64_t hash = digest(name(scenario.setup.product), scenario.setup.cores);
  if (scenario.setup.start != Start::reset) hash = digest(name(scenario.setup.start), hash);
  for (const Step& step : scenario.steps) hash = digest(step_text(step), hash);
  return hash;
}

void require_unchanged_inputs(const std::string& folder, const Manifest& manifest) {
  std::map<std::string, std::uint64_t> digests;  // the cells of a pair share a file
  const auto require = [&](const std::string& file, std::optional<std::uint64_t> listed,
                           const auto& digest_of) {
    const std::string path = std::filesystem::path(folder) / file;
    if (!listed || !std::filesystem::exists(path)) return;
    if (!digests.contains(path)) digests[path] = digest_of(path);
    if (digests[path] == listed) return;
    throw file_error(path, "",
                     "these inputs have changed since gen wrote them, and no longer match the "
                     "manifest's digest; restore them, or run gen again");
  };
  for (const CellFiles& entry : manifest.cells) {
    require(entry.files.inputs, entry.digest, [&](const std::string& path) {
      return digest_of_inputs(path,
                              {entry.cell.from, entry.cell.to, Content::inputs, manifest.packed});
    });
    if (!entry.random) continue;
    require(entry.random->path, entry.random->digest,
            [](const std::string& path) { return digest_of_inputs(path, random_file_spec()); });
  }
  for (const ScriptFiles& entry : manifest.scripts) {
    require(entry.files.inputs, entry.digest, [](const std::string& path) {
      return digest_of_scenario(scenario_of(read_script_file(path)));
    });
  }
}

}  // namespace castcheck
