#include "harness/scripts/pypto.h"

#include <algorithm>

#include "model/device_names.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {

std::string_view unqualified(std::string_view word, std::initializer_list<std::string_view> enums) {
  const auto drop = [&](std::string_view prefix) {
    if (word.size() > prefix.size() && word[prefix.size()] == '.' &&
        lowercase(word.substr(0, prefix.size())) == lowercase(prefix))
      word.remove_prefix(prefix.size() + 1);
  };
  for (const char* const prefix : {"pypto_pro", "pypto", "language", "pl", "vf"}) drop(prefix);
  for (const std::string_view prefix : enums) drop(prefix);
  return word;
}

Format parse_script_format(std::string_view word) {
  return parse_device_format(unqualified(word, {"DataType"}));
}

bool is_script_format(std::string_view word) try {
  parse_script_format(word);
  return true;
} catch (const std::invalid_argument&) {
  return false;
}

RegisterMask mask_of_pattern(std::string_view pattern, Format format) {
  constexpr std::array<std::string_view, 15> kPatterns = {"ALL",   "ALLF", "VL1",  "VL2",  "VL3",
                                                          "VL4",   "VL8",  "VL16", "VL32", "VL64",
                                                          "VL128", "M3",   "M4",   "H",    "Q"};
  const std::string_view known =
      kPatterns[parse_choice("mask pattern", unqualified(pattern, {"MaskPattern"}), kPatterns)];
  const std::size_t width = element_size(format);
  const std::size_t lanes = kRegisterBytes / width;
  std::size_t end = known == "ALLF" ? 0
                    : known == "H"  ? lanes / 2
                    : known == "Q"  ? lanes / 4
                                    : lanes;
  if (known.starts_with("VL")) end = std::min(lanes, *whole_number<std::size_t>(known.substr(2)));
  const std::size_t stride = known.starts_with('M') ? known[1] - '0' : 1;
  RegisterMask mask;
  for (std::size_t lane = 0; lane < end; lane += stride) mask.set(lane * width);
  return mask;
}

}  // namespace castcheck
