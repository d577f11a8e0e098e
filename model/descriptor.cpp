#include "model/descriptor.h"

#include <algorithm>
#include <map>

#include "model/definitions.h"
#include "model/registry.h"
#include "model/standard.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 4> kNanKinds = {"none", "ieee", "ones", "negzero"};
constexpr std::array<std::string_view, 3> kLows = {"subnormal", "zero", "normal"};
constexpr std::array<std::string_view, 5> kDescriptorKeys = {"nan", "inf", "bias", "low", "pad"};

struct DescribedFormat {
  std::string name;
  FormatInfo row;
};

constinit Registry<DescribedFormat> described_formats("format");

void require_that(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

// The leading digits. Too many for an int still give a count that every limit refuses.
std::optional<int> take_count(std::string_view& text) {
  constexpr int kTooMany = 1 << 20;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  if (digits.empty()) return std::nullopt;
  return std::min(whole_number<int>(digits).value_or(kTooMany), kTooMany);
}

int default_bias(int exponent_bits) { return (1 << (exponent_bits - 1)) - 1; }

std::optional<FormatInfo> parse_integer(std::string_view text) {
  const bool is_unsigned = take_prefix(text, "u");
  if (!take_prefix(text, "int") && !is_unsigned && !take_prefix(text, "i")) return std::nullopt;
  const std::optional<int> bits = take_count(text);
  if (!bits || !text.empty()) return std::nullopt;
  require_that(*bits >= 1 && *bits <= 64, "an integer has from 1 to 64 bits");
  return FormatInfo{
      .bits = *bits,
      .encoding = is_unsigned ? Encoding::unsigned_integer : Encoding::signed_integer};
}

// From ":key=value:key=value".
std::map<std::string_view, std::string_view> parse_keys(std::string_view text) {
  std::map<std::string_view, std::string_view> values;
  while (take_prefix(text, ":")) {
    const std::string_view part = text.substr(0, text.find(':'));
    text.remove_prefix(part.size());
    const std::size_t equals = part.find('=');
    const std::string_view key = part.substr(0, equals);
    parse_choice("key", key, kDescriptorKeys);
    require_that(equals != std::string_view::npos, "`" + std::string(key) + "` needs =VALUE");
    require_that(values.emplace(key, part.substr(equals + 1)).second,
                 "`" + std::string(key) + "` is given twice");
  }
  return values;
}

void require_values_that_f64_holds(const FormatInfo& row) {
  const int mantissa_bits = row.mantissa_bits;
  const std::uint64_t per_binade = std::uint64_t{1} << mantissa_bits;
  std::uint64_t special_ranks = (row.nan == NanKind::ones ? 1 : 0) + (row.infinity ? 1 : 0);
  if (row.nan == NanKind::ieee) special_ranks = per_binade;
  const std::uint64_t finite_ranks = (per_binade << row.exponent_bits) - special_ranks;
  const std::uint64_t below_normal = row.low == Low::subnormal ? per_binade
                                     : row.low == Low::zero    ? 1
                                                               : 0;
  require_that(finite_ranks > below_normal, "it has no finite normal value");

  const std::int64_t bias = row.bias;
  const std::int64_t top = static_cast<std::int64_t>((finite_ranks - 1) >> mantissa_bits) - bias;
  require_that(top <= 1023, "f64 cannot hold its values from 2^" + std::to_string(top));
  const bool uses_field_0 = row.low == Low::normal || (row.low == Low::zero && mantissa_bits > 0);
  const std::int64_t step = (uses_field_0 ? 0 : 1) - bias - mantissa_bits;
  require_that(step >= -1074, "f64 cannot hold its steps of 2^" + std::to_string(step));
}

std::optional<FormatInfo> parse_float(std::string_view text) {
  const bool is_unsigned = take_prefix(text, "u");
  const auto exponent_bits = take_prefix(text, "e") ? take_count(text) : std::nullopt;
  const auto mantissa_bits = take_prefix(text, "m") ? take_count(text) : std::nullopt;
  if (!exponent_bits || !mantissa_bits || !(text.empty() || text[0] == ':')) return std::nullopt;
  require_that(*exponent_bits >= 1 && *exponent_bits <= 11, "the exponent has from 1 to 11 bits");
  require_that(*mantissa_bits <= 52, "the mantissa has at most 52 bits");

  auto values = parse_keys(text);
  require_that(values.contains("nan"), "it needs :nan=ieee, :nan=ones, :nan=negzero or :nan=none");
  const auto number = [&](std::string_view key, int otherwise) {
    const auto value = values.contains(key) ? whole_number<int>(values[key]) : otherwise;
    require_that(value.has_value(), "`" + std::string(key) + "` takes a small whole number");
    return *value;
  };
  FormatInfo row{.encoding = Encoding::fixed_field,
                 .exponent_bits = *exponent_bits,
                 .mantissa_bits = *mantissa_bits,
                 .bias = number("bias", default_bias(*exponent_bits)),
                 .nan = static_cast<NanKind>(parse_choice("kind of NaN", values["nan"], kNanKinds)),
                 .padding_bits = number("pad", 0)};
  require_that(!values.contains("inf") || values["inf"] == "yes",
               "`inf` takes only yes; leave it out for no infinity");
  row.infinity = values.contains("inf") || row.nan == NanKind::ieee;
  if (values.contains("low")) row.low = static_cast<Low>(parse_choice("low", values["low"], kLows));
  require_that(row.padding_bits >= 0, "`pad` cannot be negative");
  row.bits =
      (is_unsigned ? 0 : 1) + *exponent_bits + *mantissa_bits + std::min(row.padding_bits, 65);
  require_that(row.bits <= 64, "it has more than 64 bits");
  require_that(row.nan != NanKind::ieee || *mantissa_bits > 0,
               "nan=ieee needs a mantissa bit, to tell NaN from infinity");
  require_that(row.nan != NanKind::negzero || !is_unsigned, "nan=negzero needs a sign bit");
  require_that(row.low != Low::normal || is_unsigned,
               "low=normal is only for an unsigned format, which begins with u");
  require_values_that_f64_holds(row);
  return row;
}

}  // namespace

std::optional<FormatInfo> parse_descriptor(std::string_view text) try {
  const std::optional<FormatInfo> integer = parse_integer(text);
  return integer ? integer : parse_float(text);
} catch (const std::invalid_argument& cause) {
  throw std::invalid_argument("format " + in_quotes(text) + ": " + cause.what());
}

std::string descriptor_of(const FormatInfo& row) {
  using std::to_string;
  if (row.encoding == Encoding::unsigned_integer) return 'u' + to_string(row.bits);
  if (row.encoding == Encoding::signed_integer)  // i1 is bool
    return row.bits == 1 ? "int1" : 'i' + to_string(row.bits);
  std::string text = has_sign(row) ? "e" : "ue";
  text += to_string(row.exponent_bits) + 'm' + to_string(row.mantissa_bits);
  text.append(":nan=").append(kNanKinds[static_cast<std::size_t>(row.nan)]);
  if (row.infinity && row.nan != NanKind::ieee) text += ":inf=yes";
  if (row.bias != default_bias(row.exponent_bits)) text += ":bias=" + to_string(row.bias);
  if (row.low != Low::subnormal)
    text.append(":low=").append(kLows[static_cast<std::size_t>(row.low)]);
  if (row.padding_bits != 0) text += ":pad=" + to_string(row.padding_bits);
  return text;
}

Format format_of(const FormatInfo& described) {
  const std::string spelling = descriptor_of(described);
  for (const FormatInfo& row : kFormats) {
    const bool may_stand_for_it = is_integer(row.format) || !is_standard(row.format);
    if (may_stand_for_it && descriptor_of(row) == spelling) return row.format;
  }
  return static_cast<Format>(described_formats.number_of(spelling, [&](std::uint8_t number) {
    auto entry = std::make_unique<DescribedFormat>(DescribedFormat{spelling, described});
    entry->row.format = static_cast<Format>(number);
    entry->row.name = entry->name;
    return entry;
  }));
}

const FormatInfo& described_format(Format format) {
  return described_formats.at(static_cast<std::uint8_t>(format)).row;
}

TemporaryFormats::TemporaryFormats() : kept_(described_formats.size()) {}
TemporaryFormats::~TemporaryFormats() { described_formats.forget_after(kept_); }

}  // namespace castcheck
