#include "harness/text/profile_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/os/file.h"
#include "harness/text/toml_table.h"
#include "model/profile_rules.h"
#include "model/profiles.h"
#include "model/text.h"

namespace castcheck {
namespace {

struct PlacedDefinition {
  ProfileDefinition definition;
  const toml::node* node;
};

std::runtime_error error_at_node(const toml::node& node, const std::string& what) {
  return std::runtime_error(fmt::format("line {}: {}", node.source().begin.line, what));
}

std::string single_word(const toml::node& node, std::string_view key) {
  const auto text = node.value_exact<std::string>();
  if (!text || text->empty() || text->find(' ') != std::string::npos) {
    throw error_at_node(node,
                        fmt::format("`{}` takes {}", key,
                                    takes_list(key) ? "a list of names, each in its own quotes"
                                                    : "one name, in quotes"));
  }
  return *text;
}

std::string profile_value(const toml::node& node, std::string_view key) {
  if (takes_truth(key)) {
    if (const auto truth = node.value_exact<bool>()) return *truth ? "true" : "false";
    throw error_at_node(node, fmt::format("`{}` must be true or false, with no quotes", key));
  }
  if (!takes_list(key) || !node.is_array()) return single_word(node, key);
  std::string items;
  for (const toml::node& item : *node.as_array()) items += single_word(item, key) + ' ';
  return items;
}

// Each key is read alone, so that an error has its line.
ProfileKeys profile_keys(const toml::table& table, Selectors selectors) {
  ProfileKeys keys;
  for (const auto& entry : table) {
    const std::string key(entry.first.str());
    const bool of_the_table = selectors == Selectors::refused;
    if (of_the_table && key == "rules") continue;
    try {
      const bool is_base = of_the_table && key == "base";
      if (!is_base) require_profile_key(key, selectors);
      ProfileKeys one = {{key, profile_value(entry.second, key)}};
      if (!is_base) read_profile_rule(one, selectors);
      keys.merge(one);
    } catch (const std::invalid_argument& cause) {
      throw error_at_node(entry.second, cause.what());
    }
  }
  return keys;
}

PlacedDefinition read_profile_table(std::string_view name, const toml::node& node) {
  const toml::table* const table = node.as_table();
  if (table == nullptr) {
    throw error_at_node(node,
                        fmt::format("{} must stand under a profile's [name]", in_quotes(name)));
  }
  ProfileDefinition definition{lowercase(name), profile_keys(*table, Selectors::refused)};
  if (const toml::node* const rules = table->get("rules")) {
    const toml::array* const list = rules->as_array();
    if (list == nullptr || !(list->empty() || list->is_array_of_tables()))
      throw error_at_node(*rules, "`rules` must be a list of tables: [{ ... }, { ... }]");
    for (const toml::node& rule : *list)
      definition.rules.push_back(profile_keys(*rule.as_table(), Selectors::allowed));
  }
  return {std::move(definition), &node};
}

std::string base_name(const ProfileDefinition& definition) {
  const auto base = definition.fields.find("base");
  if (base == definition.fields.end()) return "";
  return lowercase(base->second.substr(0, base->second.find('+')));
}

// TOML's tables have no order, so a base may stand anywhere.
std::vector<PlacedDefinition> bases_first(const toml::table& tables) {
  constexpr std::size_t kMostProfiles = 200;
  if (tables.size() > kMostProfiles)
    throw std::runtime_error(fmt::format("it has more than {} profiles", kMostProfiles));
  std::vector<PlacedDefinition> all;
  for (const auto& entry : tables) {
    if (entry.first.str() == "version" && entry.second.is_integer()) continue;
    all.push_back(read_profile_table(entry.first.str(), entry.second));
  }
  for (auto next = all.begin(); next != all.end(); ++next) {
    const auto base_of = [&](const PlacedDefinition& placed) {
      return std::find_if(next, all.end(), [&](const PlacedDefinition& other) {
        return other.definition.name == base_name(placed.definition);
      });
    };
    auto root = next;
    for (std::size_t steps = 0; base_of(*root) != all.end(); ++steps) {
      if (steps == all.size()) {
        throw error_at_node(*root->node, fmt::format("the bases of profile {} form a cycle",
                                                     in_quotes(root->definition.name)));
      }
      root = base_of(*root);
    }
    std::iter_swap(next, root);
  }
  return all;
}

template <class Define>
void define_tables(const toml::table& tables, Define define) {
  for (const PlacedDefinition& placed : bases_first(tables)) {
    try {
      define(placed.definition);
    } catch (const std::invalid_argument& cause) {
      throw error_at_node(*placed.node, cause.what());
    }
  }
}

// Names and values are plain words, which need no escapes.
std::string profile_entry(const std::string& key, const std::string& value) {
  if (takes_truth(key)) return fmt::format("{} = {}", key, value);
  if (!takes_list(key)) return fmt::format("{} = \"{}\"", key, value);
  return fmt::format("{} = [\"{}\"]", key, fmt::join(words_of(value), "\", \""));
}

// What selects comes before what is set.
std::vector<std::string> profile_entries(const ProfileKeys& keys) {
  std::vector<std::string> entries;
  const auto add = [&](const std::string& key) {
    if (keys.contains(key)) entries.push_back(profile_entry(key, keys.at(key)));
  };
  for (const char* const key : {"base", "option", "from", "to", "round", "sat"}) add(key);
  for (const RuleField& field : kRuleFields) add(std::string(field.name));
  return entries;
}

toml::table profile_tables(std::string_view text) {
  toml::table file = parse_toml(text, 1);
  if (file.size() == 1) throw std::runtime_error("it defines no profile; begin one with [name]");
  return file;
}

}  // namespace

void define_profiles(std::string_view text) { define_tables(profile_tables(text), define_profile); }

void adopt_profiles(std::string_view text) {
  define_tables(profile_tables(text), [](const ProfileDefinition& definition) {
    try {
      adopt_profile(definition);
    } catch (const ForeignProfile&) {
      throw std::invalid_argument("the profile name " + definition.name +
                                  " has another definition for as long as this process runs");
    }
  });
}

void load_profile_file(const std::string& path) {
  const std::string text = read_file(path, kLargestTomlFile);
  try {
    define_profiles(text);
    profile_files().push_back(path);
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error(fmt::format("{}: {}", path, cause.what()));
  }
}

std::string profiles_to_toml(std::span<const ProfileDefinition> definitions,
                             std::string_view prefix) {
  std::string text;
  for (const ProfileDefinition& definition : definitions) {
    text += fmt::format("\n[{}{}]\n", prefix, definition.name);
    for (const std::string& entry : profile_entries(definition.fields)) text += entry + '\n';
    if (definition.rules.empty()) continue;
    text += "rules = [\n";
    for (const ProfileKeys& rule : definition.rules)
      text += fmt::format("  {{ {} }},\n", fmt::join(profile_entries(rule), ", "));
    text += "]\n";
  }
  return text;
}

void adopt_embedded_profiles(const toml::table& file) {
  const toml::node* const node = file.get("profiles");
  if (node == nullptr) return;
  if (!node->is_table()) throw error_at_node(*node, "a profile must begin with [profiles.NAME]");
  define_tables(*node->as_table(), adopt_profile);
}

}  // namespace castcheck
