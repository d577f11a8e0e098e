#include "harness/judge/causes/device_explanations.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/play.h"
#include "model/device_names.h"
#include "model/format.h"
#include "reference/decode.h"
#include "reference/device/device.h"
#include "reference/encode.h"
#include "reference/signed.h"

namespace castcheck {
namespace {

using reference::Device;

// The register holds what was written, but computing operations see `misread` of one bit.
DeviceExplanation misreading(std::string id, std::string text, int bit,
                             const std::function<bool(bool)>& misread) {
  return {std::move(id), std::move(text), [=](Device& device, const Step& step) {
            const Operation& op = step.operation;
            const bool computes = is_one_of<Astype, Vcast, Arithmetic>(op);
            if (!computes || step.core >= device.cores().size()) return device.execute(step);
            reference::Ctrl& ctrl = device.cores()[step.core].ctrl;
            const bool written = ctrl.bit(bit);
            ctrl.set_bit(bit, misread(written));
            Outcome outcome = device.execute(step);
            ctrl.set_bit(bit, written);
            return outcome;
          }};
}

DeviceExplanation inverted_flag_calls(const DeviceExplanation& named, SaturationFlag flag) {
  return {named.id, named.text, [flag](Device& device, Step step) {
            auto* const set = std::get_if<SetSaturationFlag>(&step.operation);
            if (set != nullptr && set->flag == flag) set->enable = !set->enable;
            Outcome outcome = device.execute(step);
            const auto* const get = std::get_if<GetSaturationFlag>(&step.operation);
            if (get != nullptr && get->flag == flag && !outcome.refusal)
              outcome.result.codes[0] ^= 1;
            return outcome;
          }};
}

Outcome clearing_only_some_cores(Device& device, const Step& step) {
  const std::vector<reference::Core> before = device.cores();
  Outcome outcome = device.execute(step);
  for (std::size_t i = 0; i < before.size(); ++i) {
    reference::Status& status = device.cores()[i].status;
    if (status < before[i].status) status = reference::Status::set_by_open_result;
  }
  return outcome;
}

Outcome resetting_to_the_start(Device& device, const Step& step) {
  Outcome outcome = device.execute(step);
  const auto* const reset = std::get_if<ResetCtrl>(&step.operation);
  if (reset == nullptr || outcome.refusal) return outcome;
  const reference::Ctrl first = reference::ctrl_at(device.setup().start, device.setup().product);
  for (int bit = reset->first; bit <= reset->last; ++bit)
    device.cores()[step.core].ctrl.set_bit(bit, first.bit(bit));
  return outcome;
}

// These two treat a pair as most others, where it has a rule of its own.
bool saturates_as_most_floats(const reference::Ctrl& ctrl, std::optional<bool> argument) {
  return ctrl.global_mode ? !ctrl.float_unsaturated : argument.value_or(false);
}

Outcome saturating_e8m0(Device& device, const Step& step) {
  Outcome outcome = device.execute(step);
  const auto* const cast = std::get_if<Astype>(&step.operation);
  if (cast == nullptr || cast->from != Format::e8m0 || outcome.refusal ||
      !saturates_as_most_floats(device.cores()[step.core].ctrl, cast->saturate))
    return outcome;
  for (std::uint64_t& code : outcome.result.codes) {
    if (reference::is_nan_code(cast->to, code)) code = 0;
  }
  return outcome;
}

// Elsewhere, FLOAT has no say in per-instruction mode.
Outcome halves_by_argument(Device& device, const Step& step) {
  const auto* const astype = std::get_if<Astype>(&step.operation);
  const auto* const vcast = std::get_if<Vcast>(&step.operation);
  if ((astype == nullptr && vcast == nullptr) || step.core >= device.cores().size())
    return device.execute(step);
  reference::Ctrl& ctrl = device.cores()[step.core].ctrl;
  const reference::Ctrl written = ctrl;
  ctrl.float_unsaturated =
      !saturates_as_most_floats(ctrl, astype != nullptr ? astype->saturate : vcast->saturate);
  Outcome outcome = device.execute(step);
  ctrl = written;
  return outcome;
}

// A scalar helper that may be wrong wherever `affected`.
template <class Op>
DeviceExplanation wrong_where(const char* id, const char* text, bool (*affected)(const Op&)) {
  return {id, text, [affected](Device& device, const Step& step) {
            Outcome outcome = device.execute(step);
            const Op* const op = std::get_if<Op>(&step.operation);
            if (op != nullptr && !outcome.refusal && affected(*op)) outcome.open = {true};
            return outcome;
          }};
}

bool is_negative_into_unsigned(const Overflows& op) {
  const reference::Value value = reference::decode(op.source.format, op.real);
  return value.negative && !value.is_zero() && !value.is_nan() &&
         reference::largest_rank(op.target.format, true) == 0;
}

// Out of range, but not once the limit is rounded to a float type, or the value to the target.
bool is_within_rounded_limit(const Overflows& op) {
  const Format target = op.target.format;
  const reference::Value value = reference::decode(op.source.format, op.real);
  const reference::Value limit =
      reference::decode(target, reference::largest_code(target, value.negative));
  if (!value.is_finite() || !(limit.magnitude < value.magnitude)) return false;
  for (const Format format : {op.source.format, Format::f32, Format::f64}) {
    if (!is_float(format)) continue;
    const reference::Result rounded = reference::round_to(format, limit);
    if (rounded.flags <= kInexact && rounded.bits == reference::round_to(format, value).bits)
      return true;
  }
  return reference::round_to(target, value).case_class != CaseClass::overflow;
}

// Where (x + y - 1) / y in the type's own width is not the ceiling.
bool breaks_the_usual_formula(const Tiling& op) {
  if (op.helper != TilingHelper::ceil_div && op.helper != TilingHelper::ceil_align) return false;
  const reference::Value x = reference::decode(op.format, op.x);
  const reference::Value y = reference::decode(op.format, op.y);
  const reference::Value total = reference::sum(reference::sum(x, y), reference::finite(true, {1}));
  return !y.is_zero() &&
         (x.negative || y.negative || reference::round_to(op.format, total).flags != 0);
}

bool has_an_infinite_operand(const IsFloatEqual& op) {
  const reference::Value a = reference::decode(op.format, op.a);
  const reference::Value b = reference::decode(op.format, op.b);
  return !a.is_nan() && !b.is_nan() && op.a != op.b && (a.is_infinity() || b.is_infinity());
}

std::vector<DeviceExplanation> list_device_explanations() {
  std::vector<DeviceExplanation> list;
  for (std::size_t i = 0; i < kSettingBits.size(); ++i) {
    const int bit = kSettingBits[i];
    list.push_back(misreading(fmt::format("ctrl-inverted:{}", bit),
                              fmt::format("has the polarity of CTRL[{}] inverted", bit), bit,
                              std::logical_not<>()));
    if (bit != 60) list.push_back(inverted_flag_calls(list.back(), static_cast<SaturationFlag>(i)));
    for (const int value : {0, 1}) {
      list.push_back(
          misreading(fmt::format("ctrl-stuck:{}={}", bit, value),
                     fmt::format("ignores CTRL[{}], and acts as if it were {}", bit, value), bit,
                     [value](bool /*written*/) { return value != 0; }));
    }
  }
  for (const Start asked : kStarts) {
    for (const Start given : kStarts) {
      if (asked == given) continue;
      list.push_back(
          {.id = fmt::format("start:{}={}", name(asked), name(given)),
           .text = fmt::format("starts at {} when it is asked for {}", name(given), name(asked)),
           .execute = &Device::execute,
           .mistaken_start = std::pair(asked, given)});
    }
  }
  list.insert(
      list.end(),
      {{"clear-misses-cores", "clear_float_status leaves a core's status set",
        clearing_only_some_cores},
       {"ctrl-resets-to-start",
        "has reset_ctrl_spr restore a bit's value at the start, and not at reset",
        resetting_to_the_start},
       {"ctrl-saturates-e8m0", "saturates e8m0's NaN to 0, where astype only moves bits",
        saturating_e8m0},
       {"ctrl-mode-decides-halves",
        "takes the argument in per-instruction mode, where FLOAT decides from f16 to bf16 and from "
        "either to itself",
        halves_by_argument},
       wrong_where("negatives-fit-unsigned", "lets negative values fit an unsigned type",
                   is_negative_into_unsigned),
       wrong_where("rounded-limit", "rounds the limit or the value before comparing them",
                   is_within_rounded_limit),
       wrong_where("sum-wraps", "is wrong where x + y - 1 wraps or an operand is negative",
                   breaks_the_usual_formula),
       wrong_where("infinity-equals-finite", "finds infinity equal to other values",
                   has_an_infinite_operand)});
  return list;
}

}  // namespace

const std::vector<DeviceExplanation>& device_explanations() {
  static const std::vector<DeviceExplanation> list = list_device_explanations();
  return list;
}

bool accounts_for(const DeviceExplanation& explanation, Target& target,
                  const TriedScenario& tried) {
  DeviceSetup setup = tried.scenario.setup;
  if (const auto& starts = explanation.mistaken_start; starts && starts->first == setup.start)
    setup.start = starts->second;
  const ExpectedOutcome predicted = outcomes_by(tried.scenario, setup, explanation.execute);
  return !play(target, tried.variant, {}, tried.scenario, predicted).fault;
}

bool fails_only_when_strict(Target& target, const TriedScenario& failing) {
  return accounts_for({.execute = &Device::execute}, target, failing);
}

bool cause_explains(std::string_view id, Target& target, const TriedScenario& failing) {
  const auto explains = [&](const DeviceExplanation& explanation) {
    return explanation.id == id && accounts_for(explanation, target, failing);
  };
  return std::any_of(device_explanations().begin(), device_explanations().end(), explains) &&
         !fails_only_when_strict(target, failing);
}

bool is_exact_check_cause(std::string_view id) {
  return id.starts_with("ctrl-") || id.starts_with("start:");
}

bool is_check_cause(std::string_view id) {
  return std::any_of(device_explanations().begin(), device_explanations().end(),
                     [&](const DeviceExplanation& explanation) { return explanation.id == id; });
}

}  // namespace castcheck
