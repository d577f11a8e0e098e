#include "reference/device/device.h"

#include <algorithm>

#include "model/device_names.h"
#include "reference/device/operations.h"

namespace castcheck::reference {
namespace {

using Refusal = std::optional<std::string>;

constexpr std::size_t kStatusElements = 8;
constexpr std::uint64_t kFloatOne = 0x3F800000;

struct Abilities {
  bool flags_reset_and_astype;
  std::vector<int> writable_bits;
  bool clear_and_get_status;
};

Abilities abilities_of(Product product) {
  switch (product) {
    case Product::ascend950: return {true, {6, 7, 8, 9, 10, 45, 48, 50, 53, 59, 60}, true};
    case Product::atlas_a2:
    case Product::atlas_a3: return {false, {48, 59}, false};
    default: return {false, {}, true};
  }
}

Outcome eight_zeros() {
  return {.result = vector_of(Format::f32, std::vector<std::uint64_t>(kStatusElements))};
}

// Carries out one operation on one core.
class Executor {
 public:
  Executor(Product product, std::vector<Core>& cores, Core& core)
      : product_(product), abilities_(abilities_of(product)), cores_(cores), core_(core) {}

  Outcome operator()(const SetSaturationFlag& op) const {
    Outcome outcome = flag_call("set", op.flag);
    if (!outcome.refusal) core_.ctrl.set_saturates(op.flag, op.enable);
    return outcome;
  }

  Outcome operator()(const GetSaturationFlag& op) const {
    Outcome outcome = flag_call("get", op.flag);
    if (!outcome.refusal) outcome.result = truth(core_.ctrl.saturates(op.flag)).result;
    return outcome;
  }

  Outcome operator()(const SetCtrl& op) const {
    if (Refusal refusal = refuse_write(op.first, op.last)) return refused(*refusal);
    const int width = op.last - op.first + 1;
    if (op.value >> width != 0) {
      return refused("the value is wider than the range; it takes 0 to " +
                     std::to_string((1 << width) - 1));
    }
    for (int i = 0; i < width; ++i) core_.ctrl.set_bit(op.first + i, ((op.value >> i) & 1) != 0);
    Outcome outcome = written(op.first, op.last);
    if (op.first <= 8 && field(6, 8) == 7)
      outcome.disputes.push_back({"PyPTO refuses 7 in CTRL[8:6], which is no atomic type"});
    if (op.first <= 10 && op.last >= 9 && field(9, 10) == 3)
      outcome.disputes.push_back({"PyPTO refuses 3 in CTRL[10:9], which is no atomic operation"});
    return outcome;
  }

  Outcome operator()(const GetCtrl& op) const {
    if (Refusal refusal = refuse_range(op.first, op.last)) return refused(*refusal);
    return {.result = vector_of(Format::u64, {field(op.first, op.last)})};
  }

  Outcome operator()(const ResetCtrl& op) const {
    if (!abilities_.flags_reset_and_astype) return only_on_950("reset_ctrl_spr", "set_ctrl_spr");
    if (Refusal refusal = refuse_write(op.first, op.last)) return refused(*refusal);
    for (int i = op.first; i <= op.last; ++i) core_.ctrl.set_bit(i, Ctrl{}.bit(i));
    Outcome outcome = written(op.first, op.last);
    if (op.first == 45)
      outcome.disputes.push_back(
          {"one of the vendor's documents lets CTRL[45] be written but not reset"});
    return outcome;
  }

  Outcome operator()(const Astype& op) const {
    return abilities_.flags_reset_and_astype ? astype(core_, op) : only_on_950("astype", "vcast");
  }

  Outcome operator()(const Vcast& op) const { return vcast(core_, product_, op); }
  Outcome operator()(const Arithmetic& op) const { return arithmetic(core_, product_, op); }
  Outcome operator()(const AllocFloatStatus& /*op*/) const { return eight_zeros(); }

  Outcome operator()(const ClearFloatStatus& op) const {
    if (Refusal refusal = refuse_status("clear_float_status", op.addr)) return refused(*refusal);
    for (Core& core : cores_) core.status = Status::clear;
    return zeros_leaving(op.addr);
  }

  Outcome operator()(const GetFloatStatus& op) const {
    if (Refusal refusal = refuse_status("get_float_status", op.addr)) return refused(*refusal);
    Status any = Status::clear;
    for (const Core& core : cores_) any = std::max(any, core.status);
    Outcome outcome = zeros_leaving(op.addr);
    if (any != Status::clear) outcome.addr.assign(kStatusElements, kFloatOne);
    outcome.addr_open = product_ == Product::ascend950 || any == Status::set_by_open_result;
    return outcome;
  }

  Outcome operator()(const PeekStatus& /*op*/) const {
    Outcome outcome = truth(core_.status != Status::clear);
    outcome.open = {core_.status == Status::set_by_open_result};
    return outcome;
  }

  // A scalar helper never comes this far.
  Outcome operator()(const auto& /*op*/) const { return {}; }

 private:
  static Outcome zeros_leaving(const Tensor& addr) {
    Outcome outcome = eight_zeros();
    for (const std::uint64_t code : addr.codes) outcome.addr.push_back(code & 0xFFFFFFFF);
    return outcome;
  }

  std::uint64_t field(int first, int last) const {
    std::uint64_t value = 0;
    for (int i = last; i >= first; --i) value = 2 * value + (core_.ctrl.bit(i) ? 1 : 0);
    return value;
  }

  static Outcome written(int first, int last) {
    if (first != 59 || last != 60) return {};
    return {.disputes = {{"Ascend C refuses a range that has both CTRL[59] and CTRL[60]"}}};
  }

  // `verb` is get or set.
  Outcome flag_call(const std::string& verb, SaturationFlag flag) const {
    const std::string operation = verb + "_saturation_flag";
    const std::string product(name(product_));
    if (abilities_.flags_reset_and_astype) return {};
    if (product_ != Product::atlas_a2 && product_ != Product::atlas_a3)
      return refused(product + " has no " + operation + "; use " + verb + "_ctrl_spr");
    if (flag != SaturationFlag::floating && flag != SaturationFlag::cast)
      return refused(product + " has no flag " + std::string(name(flag)) +
                     "; it has FLOAT and CAST");
    return {.disputes = {{"PyPTO refuses " + operation + " on " + product + "; Ascend C has it"}}};
  }

  Outcome only_on_950(const std::string& operation, const std::string& instead) const {
    return refused(std::string(name(product_)) + " has no " + operation +
                   ", as only ascend950 has; use " + instead);
  }

  static Refusal refuse_range(int first, int last) {
    if (0 <= first && first <= last && last <= 63) return std::nullopt;
    return "bits " + std::to_string(first) + " to " + std::to_string(last) +
           " are no range; it needs 0 <= first <= last <= 63";
  }

  Refusal refuse_write(int first, int last) const {
    if (Refusal refusal = refuse_range(first, last)) return refusal;
    const std::vector<int>& writable = abilities_.writable_bits;
    for (int i = first; i <= last; ++i) {
      if (std::count(writable.begin(), writable.end(), i) > 0) continue;
      std::string text = "CTRL[" + std::to_string(i) + "] is not writable on " +
                         std::string(name(product_)) + "; its writable bits are";
      for (const int bit : writable) text += ' ' + std::to_string(bit);
      return writable.empty() ? text + " none" : text;
    }
    return std::nullopt;
  }

  Refusal refuse_status(const std::string& operation, const Tensor& addr) const {
    if (!abilities_.clear_and_get_status) {
      return std::string(name(product_)) + " has no " + operation +
             "; every product but atlas-a2 and atlas-a3 has";
    }
    if (element_count(addr.shape) != addr.codes.size()) {
      return operation + " needs an addr with as many elements as its shape says";
    }
    if (addr.format == Format::f32 && addr.codes.size() == kStatusElements) return std::nullopt;
    return operation + " needs an addr of 8 f32 elements, not " +
           std::to_string(addr.codes.size()) + ' ' + std::string(name(addr.format));
  }

  Product product_;
  Abilities abilities_;
  std::vector<Core>& cores_;
  Core& core_;
};

}  // namespace

Outcome Device::execute(const Step& step) {
  if (const auto* op = std::get_if<Overflows>(&step.operation)) return overflows(*op);
  if (const auto* op = std::get_if<Tiling>(&step.operation)) return tiling(*op);
  if (const auto* op = std::get_if<IsFloatEqual>(&step.operation)) return is_float_equal(*op);
  if (step.core >= cores_.size()) {
    return refused("there is no core " + std::to_string(step.core) + "; the device has " +
                   std::to_string(cores_.size()) + ", numbered from 0");
  }
  Core& core = cores_[step.core];
  const Core before = core;
  Outcome outcome = std::visit(Executor(setup_.product, cores_, core), step.operation);
  if (outcome.disputes.empty() || !refuses_disputed_) return outcome;
  core = before;  // no disputed operation touches another
  return {.refusal = outcome.disputes.front().text, .disputes = outcome.disputes};
}

}  // namespace castcheck::reference
