#include "harness/targets/process/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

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
constexpr std::uint8_t kErrorReply = 0xFF;

TargetFailure bad_reply(const std::string& what) { return {Fault::bad_reply, what}; }

std::uint32_t u32_at(std::string_view bytes, std::size_t offset) {
  return load_element(bytes.data() + offset, 4, 0);
}

std::string as_one_line(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  return printable(line, 400);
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

void declare(const std::string& line, Offer offer, Greeting& greeting) {
  constexpr std::array<std::string_view, 2> kOptions = {"flags", "widen"};
  std::istringstream words(line);
  const std::vector<Conversion> cells =
      select_cells({read_choices(words, parse_format), read_choices(words, parse_format),
                    read_choices(words, parse_round), read_choices(words, parse_on_off),
                    read_choices(words, parse_profile)});
  for (std::string word; words >> word;) {
    (parse_choice("option", word, kOptions) == 0 ? offer.flags : offer.widen) = true;
  }
  for (const Conversion& cell : cells) {
    if (!greeting.offers.emplace(cell, offer).second) {
      throw std::invalid_argument(describe(cell) + " is declared twice");
    }
  }
}

Greeting read_greeting_text(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::string line;
  std::getline(lines, line);
  Greeting greeting{as_one_line(line)};
  for (std::uint32_t index = 0; std::getline(lines, line); ++index) {
    try {
      declare(line, {index}, greeting);
    } catch (const std::invalid_argument& error) {
      throw bad_reply(fmt::format("in its declaration {}: {}", in_quotes(line), error.what()));
    }
  }
  if (greeting.offers.empty()) throw bad_reply("it declares no cell");
  return greeting;
}

}  // namespace

std::string_view before_greeting(std::string_view bytes) {
  return bytes.substr(0, bytes.find(kGreetingMark));
}

std::optional<Greeting> parse_greeting(std::string_view bytes) {
  const std::size_t printed = before_greeting(bytes).size();
  if (printed > kLongestText) throw stray_bytes(bytes, "for more than 1 MiB with no greeting");
  bytes.remove_prefix(printed);
  if (bytes.size() < kGreetingHeaderSize) return std::nullopt;
  if (u32_at(bytes, 8) != kVersion) {
    throw bad_reply(fmt::format("it speaks version {} of the protocol, and castcheck version {}",
                                u32_at(bytes, 8), kVersion));
  }
  const std::size_t size = u32_at(bytes, 12);
  if (size > kLongestText) throw bad_reply("its greeting is over the limit of 1 MiB");
  bytes.remove_prefix(kGreetingHeaderSize);
  if (bytes.size() < size) return std::nullopt;
  if (bytes.size() > size) throw stray_bytes(bytes.substr(size), "after its greeting");
  return read_greeting_text(bytes);
}

std::string request(const Call& call, const Offer& offer) {
  const Conversion& cell = call.cell;
  const Format format = offer.widen ? widened(cell.from) : cell.from;
  std::string bytes = {kConvertRequest,
                       static_cast<char>(cell.from),
                       static_cast<char>(cell.to),
                       static_cast<char>(cell.round),
                       static_cast<char>(cell.saturate),
                       static_cast<char>(cell.profile),
                       static_cast<char>(call.flags_mode == FlagsMode::per_element),
                       static_cast<char>(format)};
  bytes.resize(16 + call.count * element_size(format));
  store_element(&bytes[8], 4, 0, offer.declaration);
  store_element(&bytes[12], 4, 0, call.count);
  write_inputs(call, format, &bytes[16]);
  return bytes;
}

std::optional<Reply> parse_reply(std::string_view bytes, std::size_t count, bool with_flags) {
  if (!kReplyMark.starts_with(bytes.substr(0, kReplyMark.size()))) {
    throw stray_bytes(bytes, "in place of a reply");
  }
  if (bytes.size() < kReplyHeaderSize) return std::nullopt;
  const auto kind = static_cast<std::uint8_t>(bytes[3]);
  const std::size_t size = u32_at(bytes, 4);
  Reply reply{.payload = bytes.substr(kReplyHeaderSize)};
  if (kind == kErrorReply) {
    if (size > kLongestText) throw bad_reply("sent an error message over the limit of 1 MiB");
  } else {
    if (kind >= kFormats.size()) throw bad_reply(fmt::format("replied in unknown format {}", kind));
    reply.format = static_cast<Format>(kind);
    const std::size_t due = count * (element_size(*reply.format) + (with_flags ? 1 : 0));
    if (size != due) {
      throw bad_reply(fmt::format("answered {}: {} bytes where {} x {}{} takes {}",
                                  size < due ? "short" : "long", size, count, name(*reply.format),
                                  with_flags ? " with flags" : "", due));
    }
  }
  if (reply.payload.size() < size) return std::nullopt;
  if (reply.payload.size() > size) throw stray_bytes(reply.payload.substr(size), "after a reply");
  return reply;
}

void store_reply(const Reply& reply, const Call& call) {
  if (!reply.format) throw TargetFailure(Fault::crash, as_one_line(reply.payload));
  read_results(*reply.format, reply.payload.data(), call);
  if (call.flags_mode == FlagsMode::per_element) {
    std::copy(reply.payload.end() - call.count, reply.payload.end(), call.flags);
  }
}

}  // namespace castcheck::protocol
