#include "harness/cli/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/device_names.h"
#include "model/names.h"
#include "reference/device/vcast_rules.h"

namespace castcheck::cli {
namespace {

// A start or a whole register comes first, since it sets every bit.
void apply_ctrl_word(reference::Ctrl& ctrl, const std::string& word, bool is_first) {
  const std::size_t equals = word.find('=');
  const std::string lower = lowercase(word);
  if (lower == "global" || lower == "per-instruction") {
    ctrl.global_mode = lower == "global";
  } else if (equals != std::string::npos && !lower.starts_with("start=")) {
    const SaturationFlag flag = parse_saturation_flag(word.substr(0, equals));
    ctrl.set_saturates(flag, parse_on_off(word.substr(equals + 1)));
  } else if (!is_first) {
    throw std::invalid_argument(in_quotes(word) + " is not FLAG=on, FLAG=off or a mode");
  } else if (const std::optional<std::uint64_t> bits = parse_hex(word)) {
    ctrl = reference::ctrl_from_word(*bits);
  } else {
    ctrl = reference::ctrl_at(parse_start(word.substr(equals + 1)), Product::ascend950);
  }
}

void warn_of_ctrl(std::string_view text) { fmt::print(stderr, "castcheck: warning: {}\n", text); }

}  // namespace

reference::Ctrl read_ctrl(const Arguments& arguments) try {
  std::string text = arguments.text("--ctrl");
  std::replace(text.begin(), text.end(), ',', ' ');
  const std::vector<std::string_view> words = words_of(text);
  if (words.empty()) throw std::invalid_argument("it is empty");
  reference::Ctrl ctrl;
  for (std::size_t i = 0; i < words.size(); ++i)
    apply_ctrl_word(ctrl, std::string(words[i]), i == 0);
  return ctrl;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(fmt::format(
      "--ctrl takes up to 16 hex digits or a start, and then flags, as in kernel,CAST=off: {}",
      error.what()));
}

reference::SaturationChoice read_saturation_choice(const Arguments& arguments) {
  if (arguments.has("--profile")) {
    throw std::invalid_argument("--profile cannot go with --ctrl, which decides the profile");
  }
  const Format from = parse_device_format(arguments.text("--from"));
  const Format to = parse_device_format(arguments.text("--to"));
  const DeviceRound round = parse_device_round(arguments.text_or("--round", "rint"));
  require_exists({from, to, rounding_of(round), false, Profile::ascend});
  std::optional<bool> argument;
  if (arguments.has("--sat")) argument = parse_on_off(arguments.text("--sat"));
  return reference::choose_saturation(read_ctrl(arguments), from, to, round, argument);
}

Conversion read_cell_under_ctrl(const Arguments& arguments) {
  const reference::SaturationChoice choice = read_saturation_choice(arguments);
  const Conversion& cell = choice.conversion;
  const std::string mode = arguments.text_or("--round", "rint");
  if (const std::string note = mode_number_note(mode); !note.empty())
    fmt::print(stderr, "castcheck: note: {}\n", note);
  if (const DeviceRound round = parse_device_round(mode);
      !has_instruction(cell.from, cell.to, round)) {
    const bool has_pair = has_instruction(cell.from, cell.to, std::nullopt);
    warn_of_ctrl(fmt::format("no instruction converts {} to {}{}; see `castcheck list paths`",
                             name(cell.from), name(cell.to),
                             has_pair ? fmt::format(" by {}", name(round)) : ""));
  }
  if (choice.argument_ignored) warn_of_ctrl("--sat is ignored: " + choice.reason);
  return cell;
}

void warn_if_instruction_departs_from(const Conversion& cell) {
  const bool moves_bits = (cell.from == Format::e8m0 || cell.to == Format::e8m0) &&
                          has_instruction(cell.from, cell.to, std::nullopt);
  if (!moves_bits && !reference::may_round_twice(cell.from, cell.to)) return;
  warn_of_ctrl(
      fmt::format("{} from {} to {}, so a right device may depart from this cell; verify it in a "
                  "device script, "
                  "which takes lists as @FILE",
                  moves_bits ? "astype only moves bits" : "vcast may round twice", name(cell.from),
                  name(cell.to)));
}

}  // namespace castcheck::cli
