// How an operation gives up. Device::execute turns the exception into an Outcome.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "model/device_names.h"

namespace castcheck::impl {

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The parts are text, numbers, or anything that has a name.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::string cause;
  const auto append = [&cause]<class Part>(const Part& part) {
    if constexpr (std::is_enum_v<Part>) {
      cause += name(part);
    } else if constexpr (std::is_integral_v<Part>) {
      cause += std::to_string(part);
    } else {
      cause += part;
    }
  };
  (append(parts), ...);
  throw Refusal(cause);
}

// An enumerator indexes tables, so one that was cast from a stray number must not get that far.
template <class Enum>
void require_known(std::string_view what, Enum value, Enum last) {
  if (value <= last) return;
  refuse("there is no ", what, " number ", static_cast<int>(value), "; they are numbered 0 to ",
         static_cast<int>(last));
}

inline void require_known(Format format) { require_known("format", format, Format::boolean); }

}  // namespace castcheck::impl
