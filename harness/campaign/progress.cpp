#include "harness/campaign/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "harness/os/machine.h"

namespace castcheck {
namespace {

constexpr std::size_t kBarWidth = 20;
constexpr const char* kClearLine = "\r\033[K";

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 100) return fmt::format("{} s", whole);
  if (whole < 6000) return fmt::format("{} min", (whole + 30) / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

void draw_bar(double fraction, const std::string& text) {
  const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '#');
  const std::string line = fmt::format("[{:.<{}}] {}", bar, kBarWidth, text);
  fmt::print(stderr, "{}{}", kClearLine, line.substr(0, terminal_columns().value_or(80) - 1));
}

}  // namespace

Progress::Progress() : terminal_(terminal_columns().has_value()) {
  // The first work unit of a slow target may take a while.
  if (terminal_) draw_bar(0, "  0%");
}

Progress::~Progress() {
  if (terminal_) std::fputs(kClearLine, stderr);
}

void Progress::update(double fraction, const std::string& status) {
  const double elapsed = watch_.seconds();
  const double pause = terminal_ ? 0.1 : std::clamp(elapsed / 10, 5.0, 300.0);
  if (elapsed - last_shown_ < pause || fraction <= 0) return;
  last_shown_ = elapsed;

  fraction = std::min(fraction, 1.0);
  const std::string text = fmt::format("{:3.0f}%  {} left  {}", 100 * fraction,
                                       duration_text(elapsed / fraction - elapsed), status);
  if (!terminal_) return fmt::print(stderr, "{}\n", text);
  draw_bar(fraction, text);
}

}  // namespace castcheck
