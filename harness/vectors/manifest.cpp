#include "harness/vectors/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/text/lines.h"
#include "model/cells.h"
#include "model/names.h"
#include "model/stochastic.h"
#include "reports/json_profiles.h"
#include "reports/report.h"

namespace castcheck {
namespace {

// Its keys are sorted. The reports' type keeps their order, and takes quadratic time for many.
using ManifestJson = nlohmann::json;

constexpr std::string_view kManifestKind = "castcheck-vectors";
// The largest that gen writes, of every cell or of every script, has 6 MB and 180,000 values.
constexpr std::size_t kMostManifestBytes = 16 << 20;
constexpr std::size_t kMostManifestValues = 400'000;

// A value takes far more memory than its text. Each but the first follows one of these marks.
void require_few_values(std::string_view text) {
  const auto is_mark = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_mark)) >
      kMostManifestValues) {
    throw std::invalid_argument("it has over " + with_commas(kMostManifestValues) +
                                " values, the limit for a manifest");
  }
}

const std::string& manifest_text(const ManifestJson& json, const char* key) {
  return json.at(key).get_ref<const std::string&>();
}

std::uint64_t manifest_count(const ManifestJson& json, const char* key) {
  if (json.at(key).is_number_unsigned()) return json.at(key).get<std::uint64_t>();
  throw std::invalid_argument(in_quotes(key) + " is not a whole number");
}

std::optional<std::uint64_t> stored_digest(const ManifestJson& entry, std::uint64_t version) {
  if (version == 1) return std::nullopt;
  const std::string& text = manifest_text(entry, "digest");
  if (const std::optional<std::uint64_t> digest = parse_hex(text)) return digest;
  throw std::invalid_argument("the digest " + in_quotes(text) + " is not hex");
}

ManifestJson with_files(ManifestJson entry, const FileSet& files,
                        std::optional<std::uint64_t> digest) {
  if (digest) entry["digest"] = hex_digits(*digest, 16);
  entry["inputs"] = files.inputs;
  entry["expected"] = files.expected;
  entry["results"] = files.results;
  return entry;
}

std::string inner_path(const ManifestJson& entry, const char* key) {
  std::string path = manifest_text(entry, key);
  if (path.empty() || path.starts_with('/') ||
      ("/" + path + "/").find("/../") != std::string::npos) {
    throw std::invalid_argument("the path " + in_quotes(path) + " is not within the folder");
  }
  return path;
}

FileSet files_of(const ManifestJson& entry) {
  return {inner_path(entry, "inputs"), inner_path(entry, "expected"), inner_path(entry, "results")};
}

}  // namespace

std::string manifest_to_json(const Manifest& manifest) {
  ManifestJson json = {{"kind", kManifestKind},           {"version", manifest.version},
                       {"level", manifest.level},         {"seed", manifest.seed},
                       {"packed", manifest.packed},       {"cells", ManifestJson::array()},
                       {"scripts", ManifestJson::array()}};
  if (manifest.most) json["max"] = *manifest.most;
  if (manifest.tininess || manifest.version < 3)
    json["tininess"] = name(manifest.tininess.value_or(Tininess::after));
  if (manifest.notexact) json["notexact"] = true;
  ProfileSet profiles;
  for (const CellFiles& entry : manifest.cells) profiles.insert(entry.cell.profile);
  nlohmann::ordered_json definitions = nlohmann::ordered_json::object();
  put_profiles(definitions, profiles);
  json.update(ManifestJson(definitions));
  for (const CellFiles& entry : manifest.cells) {
    json["cells"].push_back(with_files({{"from", name(entry.cell.from)},
                                        {"to", name(entry.cell.to)},
                                        {"round", name(entry.cell.round)},
                                        {"saturate", entry.cell.saturate},
                                        {"profile", name(entry.cell.profile)},
                                        {"count", entry.count}},
                                       entry.files, entry.digest));
    if (entry.random)
      json["cells"].back()["random"] = {{"path", entry.random->path},
                                        {"digest", hex_digits(entry.random->digest, 16)}};
  }
  for (const ScriptFiles& entry : manifest.scripts) {
    json["scripts"].push_back(
        with_files({{"suite", name(entry.check.suite)}, {"check", entry.check.name}}, entry.files,
                   entry.digest));
  }
  return json.dump(1) + '\n';
}

Manifest manifest_from_json(std::string_view text) try {
  require_few_values(text);
  const ManifestJson json = ManifestJson::parse(text);
  if (!json.contains("kind") || manifest_text(json, "kind") != kManifestKind) {
    throw std::invalid_argument("this is not a manifest that `castcheck gen` wrote");
  }
  const std::uint64_t version = manifest_count(json, "version");
  if (version == 0 || version > kManifestVersion) {
    throw std::invalid_argument("manifest version " + std::to_string(version) +
                                " is unknown to this castcheck");
  }
  Manifest manifest{.version = version,
                    .level = manifest_text(json, "level"),
                    .seed = manifest_count(json, "seed"),
                    .notexact = json.value("notexact", false),
                    .packed = json.at("packed").get<bool>()};
  if (json.contains("max")) manifest.most = manifest_count(json, "max");
  if (version < 3 || json.contains("tininess"))
    manifest.tininess = parse_tininess(manifest_text(json, "tininess"));
  if (version < 3 && manifest.tininess == Tininess::after) manifest.tininess.reset();
  if (json.contains("profiles"))
    adopt_profiles({{"profiles", nlohmann::ordered_json(json.at("profiles"))}});
  std::set<Conversion> seen;
  for (const ManifestJson& entry : json.at("cells")) {
    const Conversion cell{
        parse_format(manifest_text(entry, "from")), parse_format(manifest_text(entry, "to")),
        parse_round(manifest_text(entry, "round")), entry.at("saturate").get<bool>(),
        parse_profile(manifest_text(entry, "profile"))};
    require_exists(cell);
    if (!seen.insert(cell).second) throw std::invalid_argument(describe(cell) + " is listed twice");
    manifest.cells.push_back(
        {cell, manifest_count(entry, "count"), files_of(entry), stored_digest(entry, version)});
    if (!takes_random_bits(cell.round)) continue;
    const ManifestJson& random = entry.at("random");
    manifest.cells.back().random = {inner_path(random, "path"),
                                    stored_digest(random, kManifestVersion).value()};
  }
  for (const ManifestJson& entry : json.at("scripts")) {
    const Suite suite = parse_suite(manifest_text(entry, "suite"));
    if (suite == Suite::conversion)
      throw std::invalid_argument("a script's suite is device or scalar");
    manifest.scripts.push_back(
        {{suite, manifest_text(entry, "check")}, files_of(entry), stored_digest(entry, version)});
  }
  return manifest;
} catch (const ManifestJson::exception& error) {
  throw std::invalid_argument(error.what());
}

Manifest read_manifest(const std::string& folder) {
  return parse_file(manifest_path(folder), kMostManifestBytes, manifest_from_json);
}

}  // namespace castcheck
