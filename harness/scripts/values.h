// Elements and lists of them, as a device script spells them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

// Marks a code with bits beyond its format, which is otherwise taken for a typing error.
inline constexpr std::string_view kRawPrefix = "raw:";

enum class Spelling : std::uint8_t {
  exact,  // reads back as the same code: a short decimal where there is one, else bits
  decimal,
  bits,
};

std::string element_text(Format format, std::uint64_t code, Spelling spelling = Spelling::exact);

// "[1.5 0x7E00 0.0*6]"
std::string list_text(Format format, std::span<const std::uint64_t> codes,
                      Spelling spelling = Spelling::exact);

// Decimal, or hex or binary after 0x or 0b. `what` names the number in an error.
std::uint64_t parse_count(std::string_view what, std::string_view text,
                          std::uint64_t most = ~std::uint64_t{0});
int parse_signed(std::string_view what, std::string_view text);

// on, off, true, false, 1 or 0.
bool parse_truth(std::string_view text);

// Reads the values of one script, and refuses to make more than `most_elements` of them.
class ValueReader {
 public:
  explicit ValueReader(std::size_t most_elements) : most_(most_elements) {}

  std::uint64_t element(Format format, std::string_view text);
  // A list in brackets, or one value.
  std::vector<std::uint64_t> list(Format format, std::string_view text);
  std::vector<std::size_t> sizes(std::string_view what, std::string_view text);
  void append(std::vector<std::uint64_t>& codes, std::uint64_t count, std::uint64_t code);

  // About the first value since the last call that its format does not hold; else empty.
  std::string take_note();

  // Counts elements that come from elsewhere.
  void spend(std::uint64_t count);

 private:
  std::size_t most_;
  std::size_t spent_ = 0;
  std::string note_;
};

}  // namespace castcheck
