// RapidCheck generators of formats. A property that uses them keeps a TemporaryFormats.
#pragma once

#include <rapidcheck.h>

#include <stdexcept>
#include <string>

#include "model/definitions.h"
#include "model/format.h"

namespace castcheck::host {

// From `least` to `most`, whatever the test's size.
inline int pick_between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline std::string pick_float_descriptor(int most_bits) {
  const int exponent_bits = pick_between(1, std::min(11, most_bits - 1));
  const int room = std::min(52, most_bits - 1 - exponent_bits);
  const int mantissa_bits = pick_between(0, std::min(room, *rc::gen::element(1, 5, 12, 24, 52)));
  const bool is_unsigned = pick_between(0, 2) == 0;
  std::string text = is_unsigned ? "ue" : "e";
  text += std::to_string(exponent_bits) + "m" + std::to_string(mantissa_bits);
  text += *rc::gen::element(":nan=ieee", ":nan=ieee", ":nan=ones", ":nan=ones:inf=yes", ":nan=none",
                            ":nan=none:inf=yes", ":nan=negzero", ":nan=negzero:inf=yes");
  text += *rc::gen::element("", "", ":low=zero", is_unsigned ? ":low=normal" : "");
  if (const int spread = *rc::gen::element(0, 0, 0, 4, 130, 1100)) {
    text +=
        ":bias=" + std::to_string((1 << (exponent_bits - 1)) - 1 + pick_between(-spread, spread));
  }
  if (pick_between(0, 3) == 0) {
    // Often to the end of the element, as in tf32.
    const int bits = (is_unsigned ? 0 : 1) + exponent_bits + mantissa_bits;
    const int filled = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits)));
    text += ":pad=" + std::to_string(*rc::gen::element(filled - bits, pick_between(0, 64 - bits)));
  }
  return text;
}

// The names of descriptors that the parser accepts.
inline rc::Gen<std::string> any_float_descriptor(int most_bits = 64) {
  return rc::gen::suchThat(rc::gen::exec([most_bits] { return pick_float_descriptor(most_bits); }),
                           [](const std::string& text) {
                             const TemporaryFormats forgotten;
                             try {
                               return is_float(parse_format(text));
                             } catch (const std::invalid_argument&) {
                               return false;
                             }
                           });
}

inline rc::Gen<std::string> any_format_name() {
  const auto named = [](int count) {
    return rc::gen::exec(
        [count] { return std::string(kFormats[pick_between(0, count - 1)].name); });
  };
  const auto integer = rc::gen::exec(
      [] { return *rc::gen::element("int", "uint") + std::to_string(pick_between(1, 64)); });
  return rc::gen::weightedOneOf<std::string>(
      {{3, named(4)}, {3, named(kFormats.size())}, {1, integer}, {4, any_float_descriptor()}});
}

}  // namespace castcheck::host
