#include "harness/vectors/manifest.h"

#include <set>

#include "harness/text/lines.h"
#include "reports/json_fields.h"

namespace castcheck {
namespace {

using json_fields::count_of, json_fields::Json, json_fields::text_at;
using ManifestJson = nlohmann::json;  // which sorts its keys

constexpr std::string_view kManifestKind = "castcheck-vectors";
constexpr std::size_t kMostManifestBytes = 64 << 20;

ManifestJson with_files(ManifestJson entry, const FileSet& files) {
  entry["inputs"] = files.inputs;
  entry["expected"] = files.expected;
  entry["results"] = files.results;
  return entry;
}

std::string inner_path(const Json& entry, const char* key) {
  std::string path = text_at(entry, key);
  if (path.empty() || path.starts_with('/') ||
      ("/" + path + "/").find("/../") != std::string::npos) {
    throw std::invalid_argument("the path " + in_quotes(path) + " is not within the folder");
  }
  return path;
}

FileSet files_of(const Json& entry) {
  return {inner_path(entry, "inputs"), inner_path(entry, "expected"), inner_path(entry, "results")};
}

}  // namespace

std::string manifest_to_json(const Manifest& manifest) {
  ManifestJson json = {{"kind", kManifestKind},
                       {"version", kManifestVersion},
                       {"level", manifest.level},
                       {"seed", manifest.seed},
                       {"tininess", name(manifest.tininess)},
                       {"packed", manifest.packed},
                       {"cells", ManifestJson::array()},
                       {"scripts", ManifestJson::array()}};
  if (manifest.most) json["max"] = *manifest.most;
  for (const CellFiles& entry : manifest.cells) {
    json["cells"].push_back(with_files({{"from", name(entry.cell.from)},
                                        {"to", name(entry.cell.to)},
                                        {"round", name(entry.cell.round)},
                                        {"saturate", entry.cell.saturate},
                                        {"profile", name(entry.cell.profile)},
                                        {"count", entry.count}},
                                       entry.files));
  }
  for (const ScriptFiles& entry : manifest.scripts) {
    json["scripts"].push_back(
        with_files({{"suite", name(entry.check.suite)}, {"check", entry.check.name}}, entry.files));
  }
  return json.dump(1) + '\n';
}

Manifest manifest_from_json(std::string_view text) try {
  const Json json = json_fields::parse(text);
  if (!json.contains("kind") || text_at(json, "kind") != kManifestKind) {
    throw std::invalid_argument("this is not a manifest that `castcheck gen` wrote");
  }
  if (const std::uint64_t version = count_of(json.at("version")); version != kManifestVersion) {
    throw std::invalid_argument("manifest version " + std::to_string(version) +
                                " is unknown to this castcheck");
  }
  Manifest manifest{.level = text_at(json, "level"),
                    .seed = count_of(json.at("seed")),
                    .tininess = parse_tininess(text_at(json, "tininess")),
                    .packed = json.at("packed").get<bool>()};
  if (json.contains("max")) manifest.most = count_of(json.at("max"));
  std::set<Conversion> seen;
  for (const Json& entry : json.at("cells")) {
    const Conversion cell{parse_format(text_at(entry, "from")), parse_format(text_at(entry, "to")),
                          parse_round(text_at(entry, "round")), entry.at("saturate").get<bool>(),
                          parse_profile(text_at(entry, "profile"))};
    require_exists(cell);
    if (!seen.insert(cell).second) throw std::invalid_argument(describe(cell) + " is listed twice");
    manifest.cells.push_back({cell, count_of(entry.at("count")), files_of(entry)});
  }
  for (const Json& entry : json.at("scripts")) {
    const Suite suite = parse_suite(text_at(entry, "suite"));
    if (suite == Suite::conversion)
      throw std::invalid_argument("a script's suite is device or scalar");
    manifest.scripts.push_back({{suite, text_at(entry, "check")}, files_of(entry)});
  }
  return manifest;
} catch (const ManifestJson::exception& error) {
  throw std::invalid_argument(error.what());
}

Manifest read_manifest(const std::string& folder) {
  return parse_file(manifest_path(folder), kMostManifestBytes, manifest_from_json);
}

}  // namespace castcheck
