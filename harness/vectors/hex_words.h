// Codes and flags as words of hex digits, among which Verilog may have written x or z.
#pragma once

#include <array>

#include "castcheck/types.h"
#include "harness/vectors/fields.h"

namespace castcheck {

inline constexpr std::uint32_t kTestFloatFlags = 0x1F;  // with `infinite`, which no cast raises

std::size_t hex_width(Format format);

struct HexWord {
  std::uint64_t value = 0;
  std::size_t digits = 0;
  bool prefixed = false;
  bool unknown = false;  // it has an x, z or ?, and so no value
};

// Takes 0x for a prefix wherever a digit follows it. A dump may have underscores between digits.
std::optional<HexWord> hex_word(std::string_view text, bool is_dump);

// By its width alone.
bool may_be_code(const HexWord& word, Format format);

// Throws BadLine.
HexWord flags_word(std::string_view text, bool is_dump, bool may_be_cut);

// The address that a dump's word such as @1F0 sets. Throws BadLine.
std::uint64_t address_in(std::string_view text);

// Reads the words of one column. As f16, 0x12 is a short code after a prefix, or four digits of
// which Verilog did not know the second: the column's other words tell which.
class CodeColumn {
 public:
  enum class Syntax : std::uint8_t {
    table,
    dump_table,
    dump_words,  // as in $readmemh, a word may be short
  };

  // `what` is "input" or "result".
  CodeColumn(std::string_view what, Format format, Syntax syntax)
      : what_(what), format_(format), syntax_(syntax) {}

  // Whether `text` has two readings, and no word so far has shown the column's style.
  bool needs_style_for(std::string_view text) const;
  // Learns the style from a word of this format, if that has one reading.
  void note_style(std::string_view text, Format format);

  // Throws BadLine.
  HexWord read(std::string_view text, bool may_be_cut);

 private:
  enum Style : std::uint8_t { bare, lower_prefix, upper_prefix };

  static Style style_of(std::string_view text);
  bool is_dump() const { return syntax_ != Syntax::table; }
  bool has_two_readings(std::string_view text, Format format) const;
  bool has_unknown_second_digit(std::string_view text);

  std::string_view what_;
  Format format_;
  Syntax syntax_;
  std::array<bool, 3> seen_{};  // by Style
};

// For an input, which cannot be a finding.
BadLine unknown_input(std::string_view text);

}  // namespace castcheck
