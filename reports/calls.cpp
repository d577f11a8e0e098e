#include "reports/calls.h"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "model/format.h"
#include "model/names.h"
#include "model/stochastic.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 3> kFlagsModeNames = {"none", "element", "accumulated"};
constexpr std::array<std::string_view, 3> kEdgeNames = {"none", "end", "start"};
constexpr std::array<std::string_view, 5> kHostModeNames = {"usual", "upward", "downward",
                                                            "toward-zero", "flushing"};

std::size_t listed_elements(const SavedCall& call) {
  if (call.repeats.empty()) return call.inputs.size();
  return std::accumulate(call.repeats.begin(), call.repeats.end(), std::size_t{0});
}

template <class T>
std::vector<T> with_repeats(const std::vector<T>& items, const std::vector<std::size_t>& repeats) {
  if (repeats.empty()) return items;
  std::vector<T> all;
  for (std::size_t i = 0; i < items.size(); ++i) all.insert(all.end(), repeats[i], items[i]);
  return all;
}

}  // namespace

std::vector<std::uint64_t> SavedCall::period() const { return with_repeats(inputs, repeats); }

std::vector<std::uint32_t> SavedCall::random_period() const {
  if (!takes_random_bits(cell.round)) return {};
  std::vector<std::uint32_t> each = randoms;
  each.resize(inputs.size());
  return with_repeats(each, repeats);
}

std::size_t SavedCall::count() const {
  return length > 0 && !inputs.empty() ? length : listed_elements(*this);
}

void keep_elements(SavedCall& call, const std::vector<std::uint64_t>& period, std::size_t count,
                   std::size_t index, const std::vector<std::uint32_t>& randoms) {
  constexpr std::size_t kBlock = 4096;
  constexpr std::size_t kMostRuns = 2 * kBlock;
  const auto clear = [&] {
    call.inputs.clear();
    call.randoms.clear();
    call.repeats.clear();
  };
  const auto keep = [&](std::size_t i) {
    call.inputs.push_back(period[i]);
    if (!randoms.empty()) call.randoms.push_back(randoms[i]);
  };
  clear();
  for (std::size_t i = 0; i < period.size() && call.inputs.size() <= kMostRuns; ++i) {
    if (i == 0 || period[i] != period[i - 1] ||
        (!randoms.empty() && randoms[i] != randoms[i - 1])) {
      keep(i);
      call.repeats.push_back(0);
    }
    ++call.repeats.back();
  }
  if (call.inputs.size() > kMostRuns) {
    clear();
    for (std::size_t i = 0; i < kBlock; ++i) keep((index / kBlock * kBlock + i) % period.size());
  } else if (2 * call.inputs.size() > period.size()) {
    call.inputs = period;
    call.randoms = randoms;
    call.repeats.clear();
  }
  call.length = listed_elements(call) == count ? 0 : count;
}

std::string random_text(Round round, std::uint32_t random) {
  return hex_digits(random, (random_bits(round) + 3) / 4);
}

std::vector<std::string> random_words(const SavedCall& call) {
  std::vector<std::string> words;
  for (const std::uint32_t random : call.randoms)
    words.push_back(random_text(call.cell.round, random));
  return words;
}

void read_random_words(SavedCall& call, const std::vector<std::string>& words) {
  const Round round = call.cell.round;
  if (!takes_random_bits(round) && !words.empty())
    throw std::invalid_argument(fmt::format("{} takes no random bits", name(round)));
  if (takes_random_bits(round) && words.size() != call.inputs.size()) {
    throw std::invalid_argument(fmt::format("{} needs one R for each input: {}, not {}",
                                            name(round), call.inputs.size(), words.size()));
  }
  for (const std::string& word : words) {
    const auto random = parse_hex(word);
    if (!random || *random > random_mask(round)) {
      throw std::invalid_argument(fmt::format("{} is not an R of {}, which goes up to {} in hex",
                                              in_quotes(word), name(round),
                                              random_text(round, random_mask(round))));
    }
    call.randoms.push_back(static_cast<std::uint32_t>(*random));
  }
}

std::vector<std::string> element_words(const SavedCall& call) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    words.push_back(hex_code(call.cell.from, call.inputs[i]));
    if (!call.repeats.empty() && call.repeats[i] > 1)
      words.back() += '*' + std::to_string(call.repeats[i]);
  }
  return words;
}

void read_element_words(SavedCall& call, const std::vector<std::string>& words) {
  const Format format = call.cell.from;
  std::size_t total = 0;
  for (const std::string_view word : words) {
    const std::size_t star = word.find('*');
    const auto code = parse_hex(word.substr(0, star));
    if (!code || *code > code_mask(format))
      throw std::invalid_argument(
          fmt::format("{} is not a code of {}", in_quotes(word), name(format)));
    const std::size_t times = star == std::string_view::npos
                                  ? 1
                                  : whole_number<std::size_t>(word.substr(star + 1)).value_or(0);
    if (times == 0 || times > kLongestSavedCall - total) {
      throw std::invalid_argument(
          fmt::format("{} must repeat from once up to a call of {} elements", in_quotes(word),
                      with_commas(kLongestSavedCall)));
    }
    total += times;
    call.inputs.push_back(*code);
    call.repeats.push_back(times);
  }
  if (total == call.inputs.size()) call.repeats.clear();
}

std::string placement_text(const SavedCall& call) {
  std::string text = fmt::format("at offset {}", call.offset);
  if (call.output_offset != call.offset)
    text = fmt::format("at offsets {} in and {} out", call.offset, call.output_offset);
  if (call.edge != Edge::none) text = fmt::format("at the {} of a page", name(call.edge));
  if (call.flags_mode == FlagsMode::accumulated) text += ", with accumulated flags";
  if (call.host == HostMode::flushing) return text + ", while the host flushes subnormals";
  if (call.host == HostMode::usual) return text;
  return fmt::format("{}, while the host rounds {}", text, name(call.host));
}

std::string_view name(FlagsMode mode) { return kFlagsModeNames[static_cast<std::size_t>(mode)]; }
std::string_view name(Edge edge) { return kEdgeNames[static_cast<std::size_t>(edge)]; }
std::string_view name(HostMode mode) { return kHostModeNames[static_cast<std::size_t>(mode)]; }

FlagsMode parse_flags_mode(std::string_view text) {
  return static_cast<FlagsMode>(parse_choice("kind of flags", text, kFlagsModeNames));
}

Edge parse_edge(std::string_view text) {
  return static_cast<Edge>(parse_choice("edge", text, kEdgeNames));
}

HostMode parse_host_mode(std::string_view text) {
  return static_cast<HostMode>(parse_choice("host mode", text, kHostModeNames));
}

}  // namespace castcheck
