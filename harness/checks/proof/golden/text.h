// Small pieces of Verilog text.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "model/text.h"

namespace castcheck::verilog {

// Wide enough for any difference of two exponents.
inline constexpr int kExponentBits = 14;

constexpr std::uint64_t ones(int bits) { return bits == 0 ? 0 : ~std::uint64_t{0} >> (64 - bits); }

// These two give nothing for no bits, which `joined` leaves out.
inline std::string literal(int bits, std::uint64_t value) {
  return bits <= 0 ? "" : fmt::format("{}'h{:X}", bits, value);
}

inline std::string slice(std::string_view signal, int lowest, int bits) {
  if (bits <= 0) return "";
  return bits == 1 ? fmt::format("{}[{}]", signal, lowest)
                   : fmt::format("{}[{}:{}]", signal, lowest + bits - 1, lowest);
}

inline std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return parts.size() == 1 ? parts.front() : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

inline std::string widened(const std::string& signal, int bits, int to_bits) {
  return joined({literal(to_bits - bits, 0), signal});
}

inline std::string truth(bool value) { return value ? "1'b1" : "1'b0"; }

inline std::string exponent(int value) {
  return fmt::format("{}{}'sd{}", value < 0 ? "-" : "", kExponentBits, std::abs(value));
}

// "binade + 14'sd3"
inline std::string plus(const std::string& signal, int value) {
  if (value == 0) return signal;
  return fmt::format("{} {} {}", signal, value < 0 ? '-' : '+', exponent(std::abs(value)));
}

// The body of a module.
struct Body {
  std::string text;

  void line(std::string_view words) { text += fmt::format("  {}\n", words); }
  void section(std::string_view comment) { text += fmt::format("\n  // {}\n", comment); }
  void bit(std::string_view name, std::string_view value) {
    line(fmt::format("wire {} = {};", name, value));
  }
  void vector(std::string_view name, int bits, std::string_view value) {
    line(fmt::format("wire [{}:0] {} = {};", bits - 1, name, value));
  }
  void number(std::string_view name, std::string_view value) {
    line(fmt::format("wire signed [{}:0] {} = {};", kExponentBits - 1, name, value));
  }
};

}  // namespace castcheck::verilog
