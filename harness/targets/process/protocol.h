// The messages of docs/protocol.md, as pure functions over bytes.
//
// A parser is given all that has arrived so far. It returns nothing while the message is
// incomplete, and throws TargetFailure as soon as it cannot become valid, so a caller never holds
// more than the limits allow.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "harness/targets/target.h"

namespace castcheck::protocol {

inline constexpr std::uint32_t kVersion = 2;          // the newest; each adds to the one before
inline constexpr std::size_t kLongestText = 1 << 20;  // before a greeting, in one, or in an error

// How a target serves one cell.
struct Offer {
  std::uint32_t declaration = 0;
  bool flags = false;
  bool widen = false;

  friend bool operator==(const Offer&, const Offer&) = default;
};

struct Greeting {
  std::string name;
  std::map<Conversion, Offer> offers;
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
std::string request(const Call& call, Profile declared, const Offer& offer);

std::optional<Reply> parse_reply(std::string_view bytes, const Call& call);
// Fills the call's buffers from a reply parsed for it. Throws TargetFailure for an error's message,
// and for an element that is not a value of the target format.
void store_reply(const Reply& reply, const Call& call);

}  // namespace castcheck::protocol
