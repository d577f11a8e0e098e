#include "harness/targets/process/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>

#include "harness/targets/declared.h"
#include "harness/targets/process/values.h"
#include "model/cells.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck::protocol {
namespace {

// Each starts with a byte that starts no UTF-8 text.
constexpr std::string_view kGreetingMark = "\211CASTCHK";
constexpr std::string_view kReplyMark = "\211RE";
constexpr std::size_t kGreetingHeaderSize = 16;
constexpr std::size_t kReplyHeaderSize = 8;
constexpr std::uint8_t kConvertRequest = 1;
constexpr std::uint8_t kNamedRequest = 2;      // for a cell that is not standard
constexpr std::uint8_t kInMemory = 0x80;       // added to either
constexpr std::uint8_t kCountsUp = 0x40;       // added to that
constexpr std::uint8_t kInLastQuarter = 0x20;  // and to that
constexpr std::string_view kMemoryLine = "memory ";
constexpr double kMostDeclaredCells = 1e6;

TargetFailure bad_reply(const std::string& what) { return {Fault::bad_reply, what}; }

std::uint32_t u32_at(std::string_view bytes, std::size_t offset) {
  return load_element(bytes.data() + offset, 4, 0);
}

TargetFailure stray_bytes(std::string_view bytes, std::string_view where) {
  const std::string_view start = bytes.substr(0, std::min(bytes.find(kReplyMark[0], 1), {60}));
  const auto is_text = [](char c) { return (c >= ' ' && c <= '~') || (c >= '\t' && c <= '\r'); };
  if (std::all_of(start.begin(), start.end(), is_text)) {
    return bad_reply(fmt::format("printed {} on standard output {}; print to standard error",
                                 in_quotes(start), where));
  }
  std::string hex;
  for (const unsigned char byte : bytes.substr(0, 12)) hex += ' ' + hex_digits(byte, 2);
  return bad_reply(fmt::format("sent stray bytes {}, starting{}", where, hex));
}

// A comma-separated list of names; or *, which is a filter's empty list.
template <typename T>
std::vector<T> read_choices(std::istream& words, T (*parse)(std::string_view)) {
  std::string word;
  if (!(words >> word)) throw std::invalid_argument("expected FROM TO ROUND SAT PROFILE");
  std::vector<T> chosen;
  std::istringstream names(word == "*" ? "" : word);
  for (std::string name; std::getline(names, name, ',');) chosen.push_back(parse(name));
  return chosen;
}

// A short line can name more cells than memory holds.
void require_room_for(const CellFilter& filter, const Greeting& greeting) {
  const auto choices = [](const auto& list, std::size_t standard) {
    return static_cast<double>(list.empty() ? standard : list.size());
  };
  const double cells = choices(filter.from, kStandardFormats.size()) *
                       choices(filter.to, kStandardFormats.size()) *
                       choices(filter.round, kStandardRounds.size()) * choices(filter.saturate, 2) *
                       choices(filter.profile, kStandardProfiles.size());
  if (cells + static_cast<double>(greeting.offers.size()) > kMostDeclaredCells)
    throw std::invalid_argument("a target may declare up to 1,000,000 cells");
}

std::string read_function_name(std::string_view name, std::uint32_t version) {
  constexpr std::size_t kLongestName = 64;
  if (version < 4) throw std::invalid_argument("a name needs version 4 of the protocol");
  if (name.empty() || name.size() > kLongestName || printable(name) != name)
    throw std::invalid_argument("a function's name has 1 to 64 bytes of printable text");
  return std::string(name);
}

void add_function(const Conversion& cell, const Offer& offer, std::vector<Offer>& functions) {
  for (const Offer& earlier : functions) {
    if (earlier.name.empty() || offer.name.empty() || earlier.name == offer.name) {
      throw std::invalid_argument(
          describe(cell) + " is declared twice; to check both, give each function its own name");
    }
    if (earlier.flags != offer.flags)
      throw std::invalid_argument("all functions of " + describe(cell) +
                                  " must give flags, or none");
  }
  if (functions.size() == kMostFunctions)
    throw std::invalid_argument(describe(cell) + " has more than 16 functions");
  functions.push_back(offer);
}

void declare(const std::string& line, Offer offer, std::uint32_t version, Greeting& greeting) {
  constexpr std::array<std::string_view, 2> kOptions = {"flags", "widen"};
  constexpr std::string_view kNameMark = "name=";
  std::istringstream words(line);
  const CellFilter filter{read_choices(words, parse_format), read_choices(words, parse_format),
                          read_choices(words, parse_round), read_choices(words, parse_on_off),
                          read_choices(words, parse_declared_profile)};
  require_room_for(filter, greeting);
  const std::vector<Conversion> cells = select_cells(filter);
  for (std::string word; words >> word;) {
    if (word.starts_with(kNameMark)) {
      offer.name = read_function_name(std::string_view(word).substr(kNameMark.size()), version);
    } else {
      (parse_choice("option", word, kOptions) == 0 ? offer.flags : offer.widen) = true;
    }
  }
  for (const Conversion& cell : cells) {
    if (version == 1 && !is_standard(cell)) {
      throw std::invalid_argument(describe(cell) +
                                  " needs version 2 of the protocol, and the target speaks version "
                                  "1; if it has a copy of castcheck.py, replace that");
    }
    add_function(cell, offer, greeting.offers[cell]);
  }
}

Greeting read_greeting_text(std::string_view text, std::uint32_t version) {
  std::istringstream lines{std::string(text)};
  std::string line;
  std::getline(lines, line);
  Greeting greeting{as_one_line(line)};
  for (std::uint32_t index = 0; std::getline(lines, line); ++index) {
    try {
      if (line.starts_with(kMemoryLine)) {
        if (version < 6) throw std::invalid_argument("memory needs version 6 of the protocol");
        std::istringstream(line.substr(kMemoryLine.size())) >> greeting.memory_token;
      } else if (declares_blocks(line)) {
        if (version < 5)
          throw std::invalid_argument("block formats need version 5 of the protocol");
        declare_blocks(line, index, greeting.blocks);
      } else if (!declares_operation(line)) {
        declare(line, {index}, version, greeting);
      } else if (version >= 3) {
        declare_operation(line, greeting.device);
      } else {
        throw std::invalid_argument("operations need version 3 of the protocol");
      }
    } catch (const std::invalid_argument& error) {
      throw bad_reply(fmt::format("in its declaration {}: {}", in_quotes(line), error.what()));
    }
  }
  if (greeting.offers.empty() && greeting.device.operations.empty() && greeting.blocks.size() == 0)
    throw bad_reply("it declares no cell, and no operation");
  if (const auto operation = operation_without_device(greeting.device))
    throw bad_reply(fmt::format("it declares {}, and no device", *operation));
  return greeting;
}

void write_counted_inputs(const Call& call, std::size_t count, Format format, void* elements) {
  std::vector<std::uint32_t> inputs(count);
  std::iota(inputs.begin(), inputs.end(), load_element(call.input, sizeof inputs[0], 0));
  write_inputs({.cell = call.cell, .input = inputs.data(), .count = count}, format, elements);
}

}  // namespace

std::string as_one_line(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  return printable(line, 400);
}

std::string_view before_greeting(std::string_view bytes) {
  return bytes.substr(0, bytes.find(kGreetingMark));
}

std::optional<Greeting> parse_greeting(std::string_view bytes) {
  const std::size_t printed = before_greeting(bytes).size();
  if (printed > kLongestText) throw stray_bytes(bytes, "for more than 1 MiB with no greeting");
  bytes.remove_prefix(printed);
  if (bytes.size() < kGreetingHeaderSize) return std::nullopt;
  const std::uint32_t version = u32_at(bytes, 8);
  if (version == 0 || version > kVersion) {
    throw bad_reply(fmt::format("it speaks version {} of the protocol, and castcheck version {}",
                                version, kVersion));
  }
  const std::size_t size = u32_at(bytes, 12);
  if (size > kLongestText) throw bad_reply("its greeting is over the limit of 1 MiB");
  bytes.remove_prefix(kGreetingHeaderSize);
  if (bytes.size() < size) return std::nullopt;
  if (bytes.size() > size) throw stray_bytes(bytes.substr(size), "after its greeting");
  return read_greeting_text(bytes, version);
}

std::string request(const Call& call, Profile declared, const Offer& offer, const Memory& memory) {
  Conversion cell = call.cell;
  cell.profile = declared;
  const Format format = offer.widen ? widened(cell.from) : cell.from;
  const bool sends_only_the_first = call.counts_up && format == cell.from && memory.is_used();
  const int kind =
      (is_standard(cell) ? kConvertRequest : kNamedRequest) + (memory.is_used() ? kInMemory : 0) +
      (memory.uses_last_quarter ? kInLastQuarter : 0) + (sends_only_the_first ? kCountsUp : 0);
  std::string bytes = {static_cast<char>(kind),
                       wire_number(cell.from),
                       wire_number(cell.to),
                       wire_number(cell.round),
                       static_cast<char>(cell.saturate),
                       wire_number(cell.profile),
                       static_cast<char>(call.flags_mode == FlagsMode::per_element),
                       wire_number(format)};
  bytes.resize(16);
  store_element(&bytes[8], 4, 0, offer.declaration);
  store_element(&bytes[12], 4, 0, call.count);
  if (!is_standard(cell)) {
    bytes += fmt::format("{} {} {} {} {} {} {}\n", name(cell.from), name(cell.to), name(cell.round),
                         on_off(cell.saturate), name(cell.profile), element_size(format),
                         element_size(cell.to));
  }
  const std::size_t start = bytes.size();
  const std::size_t inputs_size = call.count * element_size(format);
  const std::size_t randoms = takes_random_bits(cell.round) ? call.count : 0;
  if (!memory.is_used()) bytes.resize(start + inputs_size + randoms * sizeof *call.random);
  char* const elements = memory.is_used() ? memory.bytes.data() : &bytes[start];
  if (call.counts_up) {
    write_counted_inputs(call, sends_only_the_first ? 1 : call.count, format, elements);
  } else {
    write_inputs(call, format, elements);
  }
  std::copy_n(reinterpret_cast<const char*>(call.random), randoms * sizeof *call.random,
              elements + inputs_size);
  return bytes;
}

std::optional<std::string_view> parse_frame(
    std::string_view bytes, const std::function<void(std::uint8_t kind, std::size_t size)>& check,
    const Memory& memory) {
  if (!kReplyMark.starts_with(bytes.substr(0, kReplyMark.size()))) {
    throw stray_bytes(bytes, "in place of a reply");
  }
  if (bytes.size() < kReplyHeaderSize) return std::nullopt;
  const auto kind = static_cast<std::uint8_t>(bytes[3]);
  const std::size_t size = u32_at(bytes, 4);
  if (kind == kErrorReply && size > kLongestText)
    throw bad_reply("sent an error message over the limit of 1 MiB");
  check(kind, size);
  const std::string_view payload = bytes.substr(kReplyHeaderSize);
  const bool is_in_memory = memory.is_used() && kind != kErrorReply;
  const std::size_t due = is_in_memory ? 0 : size;
  if (payload.size() < due) return std::nullopt;
  if (payload.size() > due) throw stray_bytes(payload.substr(due), "after a reply");
  return is_in_memory ? std::string_view(memory.results(), size) : payload;
}

std::optional<Reply> parse_reply(std::string_view bytes, const Call& call, const Memory& memory) {
  const std::size_t count = call.count;
  const bool with_flags = call.flags_mode == FlagsMode::per_element;
  std::optional<Format> format;
  const auto check = [&](std::uint8_t kind, std::size_t size) {
    if (kind == kErrorReply) return;
    if (kind >= kStandardFormats.size() && kind != kUnnumbered)
      throw bad_reply(fmt::format("replied in unknown format {}", kind));
    format = kind == kUnnumbered ? call.cell.to : static_cast<Format>(kind);
    const std::size_t due = count * (element_size(*format) + (with_flags ? 1 : 0));
    if (size != due) {
      throw bad_reply(fmt::format("answered {}: {} bytes where {} x {}{} takes {}",
                                  size < due ? "short" : "long", size, count, name(*format),
                                  with_flags ? " with flags" : "", due));
    }
  };
  const auto payload = parse_frame(bytes, check, memory);
  if (!payload) return std::nullopt;
  return Reply{format, *payload};
}

void store_reply(const Reply& reply, const Call& call) {
  if (!reply.format) throw TargetFailure(Fault::crash, as_one_line(reply.payload));
  read_results(*reply.format, reply.payload.data(), call);
  if (call.flags_mode == FlagsMode::per_element) {
    std::copy(reply.payload.end() - call.count, reply.payload.end(), call.flags);
  }
}

}  // namespace castcheck::protocol
