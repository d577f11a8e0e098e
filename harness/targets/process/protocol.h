// The messages of docs/protocol.md, as pure functions over bytes.
//
// A parser is given all that has arrived so far. It returns nothing while the message is
// incomplete, and throws TargetFailure as soon as it cannot become valid, so a caller never holds
// more than the limits allow.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/targets/process/blocks.h"
#include "harness/targets/process/operations.h"
#include "model/standard.h"

namespace castcheck::protocol {

inline constexpr std::uint32_t kVersion = 6;          // the newest; each adds to the one before
inline constexpr std::size_t kLongestText = 1 << 20;  // before a greeting, in one, or in an error
inline constexpr std::uint8_t kErrorReply = 0xFF;
inline constexpr std::uint8_t kUnnumbered = 0xFE;

// Only what is standard has a number that holds outside this process.
template <class Named>
char wire_number(Named named) {
  return static_cast<char>(is_standard(named) ? static_cast<std::uint8_t>(named) : kUnnumbered);
}

// How a target serves one cell.
struct Offer {
  std::uint32_t declaration = 0;
  bool flags = false;
  bool widen = false;
  std::string name;  // of the function, if it has one

  friend bool operator==(const Offer&, const Offer&) = default;
};

struct Greeting {
  std::string name;
  std::map<Conversion, std::vector<Offer>> offers;  // several only if each has a name
  DeviceOffers device;
  BlockOffers blocks;
  std::string memory_token;  // in hex, if it has mapped the shared memory
};

// Where one call's elements and results lie; in the pipes if there are no bytes.
struct Memory {
  std::span<char> bytes;
  bool uses_last_quarter = false;  // for its results, in place of the third

  bool is_used() const { return !bytes.empty(); }
  bool fits(const Call& call) const {
    return call.count * (sizeof(std::uint64_t) + sizeof *call.random) <= bytes.size() / 4;
  }
  const char* results() const { return &bytes[bytes.size() / 4 * (uses_last_quarter ? 3 : 2)]; }
};

// Views into the parsed bytes.
struct Reply {
  std::optional<Format> format;  // of the elements; none if the payload is an error's message
  std::string_view payload;
};

std::optional<Greeting> parse_greeting(std::string_view bytes);
// What the target printed first.
std::string_view before_greeting(std::string_view bytes);

// The target is told the profile that it declared, which may not be the one that judges the call.
std::string request(const Call& call, Profile declared, const Offer& offer,
                    const Memory& memory = {});

// What follows the header of any reply, or else lies in `memory`. `check` gets the header's kind
// and size, and may throw.
std::optional<std::string_view> parse_frame(
    std::string_view bytes, const std::function<void(std::uint8_t kind, std::size_t size)>& check,
    const Memory& memory = {});

// A target's text, fit for a message.
std::string as_one_line(std::string_view text);

std::optional<Reply> parse_reply(std::string_view bytes, const Call& call,
                                 const Memory& memory = {});
// Fills the call's buffers from a reply parsed for it. Throws TargetFailure for an error's message,
// and for an element that is not a value of the target format.
void store_reply(const Reply& reply, const Call& call);

}  // namespace castcheck::protocol
