// A call into a target, as a finding and a saved case keep it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

// A buffer starts fewer than this many elements after a page boundary.
inline constexpr std::size_t kOffsetLimit = 64;
// What a saved call may ask for: elements, and times.
inline constexpr std::size_t kLongestSavedCall = 1 << 22;

enum class FlagsMode : std::uint8_t { none, per_element, accumulated };

// The end of each buffer that touches a page with no access.
enum class Edge : std::uint8_t { none, end, start };

// The host's floating-point controls on entry. The contract promises `usual`.
enum class HostMode : std::uint8_t { usual, upward, downward, toward_zero, flushing };

struct SavedCall {
  Conversion cell;
  std::vector<std::uint64_t> inputs;
  std::size_t offset = 0;  // of the input, in elements; unused at an edge
  std::size_t output_offset = 0;
  Edge edge = Edge::none;
  FlagsMode flags_mode = FlagsMode::none;
  HostMode host = HostMode::usual;
  std::vector<std::size_t> repeats;    // of each input in a row; empty if all stand once
  std::size_t length = 0;              // to which all that is repeated; 0 to leave it
  std::uint64_t times = 1;             // that an earlier call is made
  std::vector<std::uint32_t> randoms;  // the R of each input, in a mode with given bits

  // The inputs with their repeats, and the number of elements that they are cycled to.
  std::vector<std::uint64_t> period() const;
  std::size_t count() const;
  // The R of each element of period(); empty in a mode without given bits.
  std::vector<std::uint32_t> random_period() const;

  friend auto operator<=>(const SavedCall&, const SavedCall&) = default;
};

// Sets the elements of a call of `count`, in which `period` is cycled. Of a long and varied one it
// keeps the part around `index`, which stays in its place among the same neighbours. `randoms` has
// one for each of `period`, or none.
void keep_elements(SavedCall& call, const std::vector<std::uint64_t>& period, std::size_t count,
                   std::size_t index, const std::vector<std::uint32_t>& randoms = {});

// R in hex, as wide as the mode's N needs.
std::string random_text(Round round, std::uint32_t random);
std::vector<std::string> random_words(const SavedCall& call);
// After the inputs. Throws std::invalid_argument unless each input has the R that its mode takes.
void read_random_words(SavedCall& call, const std::vector<std::string>& words);

// "3F800000", or "3F800000*500" for a run.
std::vector<std::string> element_words(const SavedCall& call);
// Throws std::invalid_argument.
void read_element_words(SavedCall& call, const std::vector<std::string>& words);

// "at offset 3", "at offsets 0 in and 1 out, with accumulated flags"
std::string placement_text(const SavedCall& call);

std::string_view name(FlagsMode mode);
std::string_view name(Edge edge);
std::string_view name(HostMode mode);
FlagsMode parse_flags_mode(std::string_view text);
Edge parse_edge(std::string_view text);
HostMode parse_host_mode(std::string_view text);

}  // namespace castcheck
