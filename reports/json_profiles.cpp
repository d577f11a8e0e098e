#include "reports/json_profiles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/profile_rules.h"
#include "model/profiles.h"
#include "model/text.h"

namespace castcheck {
namespace {

using OrderedJson = nlohmann::ordered_json;

// With the types that a profile file gives them.
void put_profile_keys(OrderedJson& object, const ProfileKeys& keys) {
  for (const auto& [key, value] : keys) {
    if (takes_truth(key)) {
      object[key] = value == "true";
    } else if (takes_list(key)) {
      object[key] = words_of(value);
    } else {
      object[key] = value;
    }
  }
}

ProfileKeys read_profile_keys(const OrderedJson& object) {
  if (!object.is_object()) throw std::runtime_error("a profile or a rule is not an object");
  ProfileKeys keys;
  for (const auto& item : object.items()) {
    const std::string& key = item.key();
    if (takes_truth(key)) {
      keys[key] = item.value().get<bool>() ? "true" : "false";
    } else if (takes_list(key)) {
      keys[key] = fmt::to_string(fmt::join(item.value().get<std::vector<std::string>>(), " "));
    } else if (key != "name" && key != "rules") {
      keys[key] = item.value().get<std::string>();
    }
  }
  return keys;
}

}  // namespace

void put_profiles(OrderedJson& object, const ProfileSet& profiles) {
  for (const ProfileDefinition& definition :
       definitions_of(std::vector(profiles.begin(), profiles.end()))) {
    OrderedJson table;
    table["name"] = definition.name;
    put_profile_keys(table, definition.fields);
    for (const ProfileKeys& rule : definition.rules) {
      table["rules"].push_back(OrderedJson::object());
      put_profile_keys(table["rules"].back(), rule);
    }
    object["profiles"].push_back(std::move(table));
  }
}

void adopt_profiles(const OrderedJson& object) {
  if (!object.contains("profiles")) return;
  for (const OrderedJson& table : object.at("profiles")) {
    ProfileDefinition definition{table.at("name").get<std::string>(), read_profile_keys(table)};
    for (const OrderedJson& rule : table.value("rules", OrderedJson::array()))
      definition.rules.push_back(read_profile_keys(rule));
    adopt_profile(definition);
  }
}

}  // namespace castcheck
