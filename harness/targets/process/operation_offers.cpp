// The lines of a greeting that declare a device and operations.
#include <algorithm>
#include <sstream>

#include "harness/targets/process/operations.h"
#include "model/device_names.h"
#include "model/names.h"

namespace castcheck::protocol {
namespace {

// None for *.
template <class Parse>
auto read_names(std::istream& words, const char* form, Parse parse) {
  std::string word;
  if (!(words >> word)) throw std::invalid_argument(std::string("expected ") + form);
  std::set<decltype(parse(""))> chosen;
  std::istringstream names(word == "*" ? "" : word);
  for (std::string one; std::getline(names, one, ',');) chosen.insert(parse(one));
  return chosen;
}

void declare_device(std::istream& words, DeviceOffers& offers) {
  constexpr const char* kForm = "device PRODUCTS STARTS";
  const std::set<Product> products = read_names(words, kForm, parse_product);
  const std::set<Start> starts = read_names(words, kForm, parse_start);
  if (std::string extra; words >> extra)
    throw std::invalid_argument(std::string("expected ") + kForm);
  for (std::size_t i = 0; i < kProductCount; ++i) {
    const auto product = static_cast<Product>(i);
    for (const Start start : kStarts) {
      if ((products.empty() || products.contains(product)) &&
          (starts.empty() || starts.contains(start)))
        offers.starts.emplace(product, start);
    }
  }
}

// Its operands' type, and the type that it converts to; empty where it has none.
std::pair<std::string_view, std::string_view> types_of(const Operation& operation) {
  if (const auto* op = std::get_if<Astype>(&operation)) return {name(op->from), name(op->to)};
  if (const auto* op = std::get_if<Vcast>(&operation))
    return {name(op->source.format), name(op->to)};
  if (const auto* op = std::get_if<Overflows>(&operation))
    return {name(op->source), name(op->target)};
  if (const auto* op = std::get_if<Arithmetic>(&operation)) return {name(op->format), ""};
  if (const auto* op = std::get_if<Tiling>(&operation)) return {name(op->format), ""};
  if (const auto* op = std::get_if<IsFloatEqual>(&operation)) return {name(op->format), ""};
  return {};
}

}  // namespace

const OperationOffer* DeviceOffers::offer_for(const Operation& operation) const {
  const auto found = operations.find(operation_name(operation));
  if (found == operations.end() || has_nameless_type(operation)) return nullptr;
  const auto admits = [](const std::set<std::string_view>& types, std::string_view type) {
    return types.empty() || type.empty() || types.contains(type);
  };
  const auto [type, to] = types_of(operation);
  return admits(found->second.types, type) && admits(found->second.to, to) ? &found->second
                                                                           : nullptr;
}

bool declares_operation(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return word == "device" || word == "operation";
}

void declare_operation(const std::string& line, DeviceOffers& offers) {
  constexpr const char* kForm = "operation NAME TYPES TO";
  std::istringstream words(line);
  std::string word;
  if (words >> word && word == "device") return declare_device(words, offers);
  if (!(words >> word)) throw std::invalid_argument(std::string("expected ") + kForm);
  const std::string_view operation =
      operation_names()[parse_choice("operation", word, operation_names())];
  const auto type_name = [](std::string_view text) { return name(parse_data_type(text)); };
  OperationOffer offer{read_names(words, kForm, type_name), read_names(words, kForm, type_name)};
  while (words >> word)
    offer.widen = parse_choice("option", word, std::array<std::string_view, 1>{"widen"}) == 0;
  if (!offers.operations.emplace(operation, std::move(offer)).second)
    throw std::invalid_argument(std::string(operation) + " is declared twice");
}

std::optional<std::string_view> operation_without_device(const DeviceOffers& offers) {
  for (const std::string_view operation : operation_names()) {
    if (!offers.starts.empty() || operation == operation_name(Overflows{}))
      break;  // the first helper
    if (offers.operations.contains(operation)) return operation;
  }
  return std::nullopt;
}

}  // namespace castcheck::protocol
