#include "model/profiles.h"

#include <algorithm>
#include <bit>
#include <set>

#include "model/definitions.h"
#include "model/digest.h"
#include "model/profile_rules.h"
#include "model/registry.h"
#include "model/standard.h"
#include "model/text.h"

namespace castcheck {
namespace {

// A definition with some of its options on, and the rules that then apply.
struct Variant {
  std::string name;
  ProfileDefinition definition;
  const Variant* base = nullptr;
  std::vector<ProfileRule> rules;  // its bases' first; one with an `option` is switched off
};

constinit Registry<Variant> variants("profile");
constinit std::mutex defining;

std::string_view without_options(std::string_view name) { return name.substr(0, name.find('+')); }

std::set<std::string> options_in(const Variant& variant) {
  std::set<std::string> options;
  for (const Variant* each = &variant; each != nullptr; each = each->base) {
    for (const ProfileKeys& rule : each->definition.rules) {
      if (rule.contains("option")) options.insert(rule.at("option"));
    }
  }
  return options;
}

// `base_of` finds a profile by name.
template <class BaseOf>
Variant read_definition(ProfileDefinition definition, BaseOf base_of) {
  Variant variant{plain_name("a profile", definition.name)};
  std::string place;
  try {
    if (const auto base = definition.fields.extract("base")) {
      variant.base = &base_of(base.mapped());
      variant.rules = variant.base->rules;
    }
    variant.rules.push_back(read_profile_rule(definition.fields, Selectors::refused));
    for (std::size_t i = 0; i < definition.rules.size(); ++i) {
      place = ", rule " + std::to_string(i + 1);
      variant.rules.push_back(read_profile_rule(definition.rules[i], Selectors::allowed));
    }
  } catch (const std::invalid_argument& cause) {
    throw std::invalid_argument("profile " + variant.name + place + ": " + cause.what());
  }
  std::erase_if(variant.rules, [](const ProfileRule& rule) { return rule.settings.empty(); });
  if (variant.base != nullptr && variant.base->name != "ieee")
    definition.fields["base"] = variant.base->name;
  definition.name = variant.name;
  variant.definition = std::move(definition);
  return variant;
}

const std::vector<Variant>& shipped() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> list;
    list.reserve(shipped_profiles().size());  // so that a base stays where it is
    const auto earlier = [&](const std::string& name) -> const Variant& {
      return *std::find_if(list.begin(), list.end(), [&](auto& each) { return each.name == name; });
    };
    for (const ShippedProfile& profile : shipped_profiles())
      list.push_back(read_definition(profile.definition, earlier));
    return list;
  }();
  return all;
}

const Variant& variant_of(Profile profile) {
  const auto number = static_cast<std::uint8_t>(profile);
  const std::vector<Variant>& fixed = shipped();
  return number < fixed.size() ? fixed[number] : variants.at(number);
}

Profile number_variant(const Variant& variant) {
  return static_cast<Profile>(variants.number_of(
      variant.name, [&](std::uint8_t /*number*/) { return std::make_unique<Variant>(variant); }));
}

std::optional<Profile> find_defined(std::string_view bare) {
  for (std::size_t i = 0; i < shipped_profiles().size(); ++i) {
    for (const std::string_view alias : words_of(shipped_profiles()[i].aliases)) {
      if (alias == bare) return static_cast<Profile>(i);
    }
  }
  for (const Profile profile : defined_profiles()) {
    if (name(profile) == bare) return profile;
  }
  return std::nullopt;
}

Variant read_users_definition(const ProfileDefinition& definition) {
  return read_definition(definition, [](const std::string& base) -> const Variant& {
    return variant_of(parse_profile(base));
  });
}

std::set<std::string> read_options(const Variant& variant, std::string_view text) {
  const std::set<std::string> offered = options_in(variant);
  std::set<std::string> options;
  while (!text.empty()) {
    const std::string option(without_options(text.substr(1)));
    text.remove_prefix(1 + option.size());
    if (offered.empty()) throw std::invalid_argument("profile " + variant.name + " has no options");
    if (!offered.contains(option)) {
      throw unknown_choice("option of " + variant.name, option,
                           std::vector<std::string_view>(offered.begin(), offered.end()));
    }
    options.insert(option);
  }
  return options;
}

}  // namespace

std::string_view name(Profile profile) { return variant_of(profile).name; }

Profile parse_profile(std::string_view text) {
  const std::string lower = lowercase(text);
  const std::string_view bare = without_options(lower);
  const std::optional<Profile> plain = find_defined(bare);
  if (!plain) {
    std::vector<std::string_view> names;
    for (const Profile profile : defined_profiles()) names.push_back(name(profile));
    throw unknown_choice("profile", without_options(text), names);
  }
  if (bare.size() == lower.size()) return *plain;
  Variant variant = variant_of(*plain);
  for (const std::string& option : read_options(variant, lower.substr(bare.size()))) {
    variant.name += '+' + option;
    for (ProfileRule& rule : variant.rules) {
      if (rule.option == option) rule.option.clear();
    }
  }
  return number_variant(variant);
}

Profile define_profile(const ProfileDefinition& definition) {
  const Variant variant = read_users_definition(definition);
  const std::lock_guard lock(defining);
  if (find_defined(variant.name))
    throw std::invalid_argument("the profile name " + variant.name + " is in use");
  return number_variant(variant);
}

void adopt_profile(const ProfileDefinition& definition) {
  const Variant variant = read_users_definition(definition);
  const std::lock_guard lock(defining);
  const std::optional<Profile> known = find_defined(variant.name);
  if (!known) {
    number_variant(variant);
  } else if (variant_of(*known).definition != variant.definition) {
    throw ForeignProfile("it was made under another definition of profile " + variant.name);
  }
}

std::vector<std::string>& profile_files() {
  static std::vector<std::string> paths;
  return paths;
}

Rules rules_of(const Conversion& cell) {
  auto values = std::bit_cast<RuleValues>(Rules{});
  for (const ProfileRule& rule : variant_of(cell.profile).rules) {
    if (!rule.option.empty() || !rule.selects(cell)) continue;
    for (const auto& [field, value] : rule.settings) values[field] = value;
  }
  return std::bit_cast<Rules>(values);
}

const std::vector<Profile>& shipped_variants() {
  static const std::vector<Profile> all = [] {
    std::vector<std::string> names;
    for (const Variant& plain : shipped()) {
      const std::size_t first = names.size();
      names.push_back(plain.name);
      for (const std::string& option : options_in(plain)) {
        for (std::size_t i = first, end = names.size(); i < end; ++i)
          names.push_back(names[i] + '+' + option);
      }
    }
    std::stable_sort(names.begin(), names.end(), [](const auto& a, const auto& b) {
      return std::count(a.begin(), a.end(), '+') < std::count(b.begin(), b.end(), '+');
    });
    std::vector<Profile> profiles;
    for (const std::string& text : names) profiles.push_back(parse_profile(text));
    return profiles;
  }();
  return all;
}

std::vector<Profile> defined_profiles() {
  std::vector<Profile> profiles;
  for (std::size_t i = 0; i < shipped().size(); ++i) profiles.push_back(static_cast<Profile>(i));
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const auto profile = static_cast<Profile>(detail::kFirstAssignedNumber + i);
    if (name(profile) == variant_of(profile).definition.name) profiles.push_back(profile);
  }
  return profiles;
}

bool is_shipped(Profile profile) {
  return std::any_of(shipped().begin(), shipped().end(), [&](const Variant& each) {
    return each.name == variant_of(profile).definition.name;
  });
}

std::vector<std::string> options_of(Profile profile) {
  const std::set<std::string> options = options_in(variant_of(profile));
  return {options.begin(), options.end()};
}

std::vector<ProfileDefinition> definitions_of(std::span<const Profile> profiles) {
  std::set<std::string_view> listed;
  for (const Profile profile : kStandardProfiles) listed.insert(name(profile));
  std::vector<ProfileDefinition> definitions;
  for (const Profile profile : profiles) {
    const auto place = static_cast<std::ptrdiff_t>(definitions.size());
    for (const Variant* each = &variant_of(profile); each != nullptr; each = each->base) {
      if (listed.insert(each->definition.name).second)
        definitions.insert(definitions.begin() + place, each->definition);
    }
  }
  return definitions;
}

std::uint64_t definition_digest(Profile profile) {
  std::uint64_t hash = 0;
  const auto add = [&](const ProfileKeys& keys) {
    hash = mix(hash ^ keys.size());
    for (const auto& [key, value] : keys) hash = digest(value, digest(key, hash));
  };
  for (const ProfileDefinition& definition : definitions_of(std::array{profile})) {
    hash = digest(definition.name, hash);
    add(definition.fields);
    for (const ProfileKeys& rule : definition.rules) add(rule);
  }
  return hash;
}

TemporaryProfiles::TemporaryProfiles() {
  shipped_variants();  // their numbers are kept for good
  kept_ = variants.size();
}

TemporaryProfiles::~TemporaryProfiles() { variants.forget_after(kept_); }

}  // namespace castcheck
