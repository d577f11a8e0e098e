#include <fmt/ranges.h>

#include "harness/scripts/script.h"
#include "harness/scripts/values.h"
#include "model/device_names.h"
#include "model/names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

std::string sizes_attribute(std::string_view key, const std::vector<std::size_t>& sizes) {
  return fmt::format(" {}=[{}]", key, fmt::join(sizes, " "));
}

std::string tensor_text(const Tensor& tensor) {
  const bool is_vector = tensor.shape == std::vector<std::size_t>{tensor.codes.size()};
  return list_text(tensor.format, tensor.codes) +
         (is_vector ? "" : sizes_attribute("shape", tensor.shape));
}

std::string addr_text(const Tensor& addr) {
  if (addr == vector_of(Format::f32, std::vector<std::uint64_t>(8))) return "";
  const std::string type = fmt::format(" type={}", name(addr.format));
  return " " + tensor_text(addr) + (addr.format == Format::f32 ? "" : type);
}

std::string mask_text(const std::bitset<kRegisterBytes>& mask) {
  std::string digits;
  for (std::size_t bit = kRegisterBytes; bit > 0; bit -= 4) {
    const int digit = mask[bit - 1] * 8 + mask[bit - 2] * 4 + mask[bit - 3] * 2 + mask[bit - 4];
    if (digit != 0 || !digits.empty() || bit == 4) digits += hex_digits(digit, 1);
  }
  return "0x" + digits;
}

std::string rounding_text(std::optional<DeviceRound> round, std::optional<bool> saturate) {
  return (round ? fmt::format(" round={}", name(*round)) : "") +
         (saturate ? fmt::format(" saturate={}", on_off(*saturate)) : "");
}

// A type that its name does not determine, such as a complex number of f16, names its format too.
std::string data_type_text(const DataType& type) {
  if (parse_data_type(name(type)) == type) return std::string(name(type));
  return fmt::format("{}:{}", name(type), name(type.format));
}

struct OperationWriter {
  std::string operator()(const SetSaturationFlag& set) const {
    return fmt::format("set_saturation_flag {} {}", name(set.flag), on_off(set.enable));
  }
  std::string operator()(const GetSaturationFlag& get) const {
    return fmt::format("get_saturation_flag {}", name(get.flag));
  }
  std::string operator()(const SetCtrl& set) const {
    const std::string value =
        set.value < 10 ? std::to_string(set.value) : fmt::format("0x{:X}", set.value);
    return fmt::format("set_ctrl_spr {} {} {}", set.first, set.last, value);
  }
  std::string operator()(const GetCtrl& get) const {
    return fmt::format("get_ctrl_spr {} {}", get.first, get.last);
  }
  std::string operator()(const ResetCtrl& reset) const {
    return fmt::format("reset_ctrl_spr {} {}", reset.first, reset.last);
  }

  std::string operator()(const Astype& cast) const {
    std::span<const std::uint64_t> leading = cast.source;
    while (leading.size() > 1 && leading.back() == 0) leading = leading.first(leading.size() - 1);
    std::string text =
        fmt::format("astype {} {} {}{}", name(cast.from), name(cast.to),
                    list_text(cast.from, leading), rounding_text(cast.round, cast.saturate));
    if (cast.layout != 0) text += fmt::format(" layout={}", cast.layout);
    if (!cast.mask.all()) text += " mask=" + mask_text(cast.mask);
    if (cast.merge != MergeMode::zeroing) text += fmt::format(" merge={}", name(cast.merge));
    if (cast.source.size() != register_elements(cast.from)) {
      text += fmt::format(" elements={}", cast.source.size());
    }
    return text;
  }

  std::string operator()(const Vcast& cast) const {
    std::string text =
        fmt::format("vcast {} {} {}{}", name(cast.source.format), name(cast.to),
                    tensor_text(cast.source), rounding_text(cast.round, cast.saturate));
    if (cast.cast != CastKind::cast_signed) text += fmt::format(" cast={}", name(cast.cast));
    if (cast.unsigned_mode) text += fmt::format(" unsigned_mode={}", name(*cast.unsigned_mode));
    if (!cast.broadcast.empty()) text += sizes_attribute("broadcast", cast.broadcast);
    if (!cast.transpose.empty()) text += sizes_attribute("transpose", cast.transpose);
    if (cast.shape != cast.source.shape || !cast.transpose.empty()) {
      text += sizes_attribute("result_shape", cast.shape);
    }
    return text;
  }

  std::string operator()(const Arithmetic& sum) const {
    return fmt::format("{} {} {} {}", name(sum.op), name(sum.format),
                       list_text(sum.format, sum.left), list_text(sum.format, sum.right));
  }
  std::string operator()(const AllocFloatStatus&) const { return "alloc_float_status"; }
  std::string operator()(const ClearFloatStatus& clear) const {
    return "clear_float_status" + addr_text(clear.addr);
  }
  std::string operator()(const GetFloatStatus& get) const {
    return "get_float_status" + addr_text(get.addr);
  }
  std::string operator()(const PeekStatus&) const { return "peek_status"; }

  std::string operator()(const Overflows& check) const {
    const Format part = check.source.format;
    return fmt::format(
        "overflows {} {} {}{}", data_type_text(check.source), data_type_text(check.target),
        element_text(part, check.real),
        check.imaginary == 0 ? "" : " imaginary=" + element_text(part, check.imaginary));
  }
  std::string operator()(const Tiling& tiling) const {
    return fmt::format("{} {} {} {}", name(tiling.helper), name(tiling.format),
                       element_text(tiling.format, tiling.x),
                       element_text(tiling.format, tiling.y));
  }
  std::string operator()(const IsFloatEqual& equal) const {
    return fmt::format("is_float_equal {} {} {}", name(equal.format),
                       element_text(equal.format, equal.a), element_text(equal.format, equal.b));
  }
};

std::string answer_text(const Outcome& outcome, Format format) {
  if (outcome.refusal)
    return "refused  # " + outcome.refusal->substr(0, outcome.refusal->find('\n'));
  const std::vector<std::uint64_t>& codes = outcome.result.codes;
  if (codes.empty() && outcome.result.shape.empty()) return "ok";
  if (codes.size() == 1 && outcome.addr.empty()) {
    // CTRL is a u64, and means nothing in decimal.
    const bool as_bits = format == Format::u64 && codes[0] > code_mask(Format::u32);
    return element_text(format, codes[0], as_bits ? Spelling::bits : Spelling::exact);
  }
  return list_text(format, codes) +
         (outcome.addr.empty() ? "" : " addr=" + list_text(Format::f32, outcome.addr));
}

}  // namespace

std::string step_text(const Step& step) {
  return std::visit(OperationWriter{}, step.operation) +
         (step.core == 0 ? "" : fmt::format(" core={}", step.core));
}

std::string outcome_text(const Outcome& outcome) {
  return answer_text(outcome, outcome.result.format);
}

std::string write_script(const Scenario& scenario, const std::vector<Outcome>& answers) {
  const DeviceSetup& setup = scenario.setup;
  std::string text = fmt::format(
      "version {}\nproduct {} cores={}{}\n", kScriptVersion, name(setup.product), setup.cores,
      setup.start == Start::reset ? "" : fmt::format(" start={}", name(setup.start)));
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    const Step& step = scenario.steps[i];
    text += step_text(step);
    if (i < answers.size()) text += " => " + answer_text(answers[i], result_format(step.operation));
    text += '\n';
  }
  return text;
}

}  // namespace castcheck
