#include "harness/findings/explain_block.h"

#include <fmt/format.h>

#include "harness/judge/blocks/shown.h"
#include "harness/judge/blocks/tensor.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"

namespace castcheck {
namespace {

std::string labelled(std::string_view label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<9} {}\n", label, text);
}

std::string mx_rule_text(const BlockFormat& format, const reference::Exact& a) {
  if (a.significand.is_zero()) return "a block of zeros has the least scale";
  const int exponent = reference::mx_exponent(format, a);
  const int top = reference::top_binade(format);
  const bool goes_up = exponent > binade(a) - top;
  std::string steps = fmt::format("floor(log2 a) - emax = {} - {}", binade(a), top);
  if (format.rule == ScaleRule::even)
    steps += goes_up ? ", plus 1 since a rounds up to the next binade" : "; a stays in its binade";
  if (format.rule == ScaleRule::ceil)
    steps = fmt::format("ceil(log2 a) - emax = {} - {}", exponent + top, top);
  if (format.rule == ScaleRule::rceil) {
    steps = fmt::format("the least e with a <= {} * 2^e",
                        number_text(reference::finite(
                            false, format.limit > 0 ? reference::option_value(format.limit)
                                                    : reference::largest_element(format))));
  }
  return fmt::format("{}: {}, so e = {}{}", name(format.rule), steps, exponent,
                     std::abs(exponent) > 127 ? ", which is clamped" : "");
}

std::string scale_rule_text(const BlockFormat& format, const reference::Value& largest) {
  if (has_given_scale(format)) return "the scale is given";
  if (!largest.is_finite()) return "a block with NaN or infinity gets a NaN scale and zeros";
  const reference::Exact least = reference::option_value(format.least);
  const bool is_raised = format.family != BlockFamily::nvfp4 && largest.magnitude < least;
  const std::string raised = is_raised ? "a is raised to " + option_text(format.least) + "; " : "";
  if (format.family == BlockFamily::mx)
    return raised + mx_rule_text(format, is_raised ? least : largest.magnitude);
  if (format.family == BlockFamily::hif4) {
    return fmt::format("a * 73/512 is rounded to bf16{} and to three bits",
                       reference::hif4_first_step(largest.magnitude).clamped ? ", clamped," : "");
  }
  const std::string q =
      number_text(reference::finite(false, reference::unrounded_scale(format, largest.magnitude)));
  if (format.family == BlockFamily::scaled) {
    return fmt::format("{}a / {} = {}, rounded to f32", raised,
                       number_text(reference::finite(false, reference::largest_element(format))),
                       q);
  }
  return fmt::format("{} = {}, rounded to e4m3fn",
                     format.least > 0 ? "max(a / 6t, least)" : "a / 6t", q);
}

std::string other_scales_text(const BlockFormat& format, const ScaleRange& range,
                              bool tensor_is_open) {
  if (range.beyond == ScaleRange::Beyond::open_block || tensor_is_open)
    return "the block is open: any answer is accepted";
  if (range.beyond == ScaleRange::Beyond::open_unless_nan) return "any other scale but FF is open";
  if (range.beyond == ScaleRange::Beyond::any_finite)
    return "any finite scale, if the values dequantize to zero";
  if (range.least == range.most) return "";
  return fmt::format("any scale from {} to {}", scale_text(format, range.least),
                     scale_text(format, range.most));
}

// What else the judge takes in a lane of a quantizer.
std::string leeway_text(BlockJudge& judge, const Footing& footing, const Block& block,
                        std::size_t lane) {
  const std::uint32_t right = judge.expected(footing, block, lane);
  if (footing.lanes != Footing::Lanes::bound) return "";
  std::string text;
  for (std::uint32_t code = 0; code <= code_mask(block.format.element); ++code) {
    const Ruling ruling = judge.ruling(footing, block, lane, code);
    if (ruling == Ruling::open) return "open";
    if (ruling == Ruling::passed &&
        judge.compare(block.format.element, right, code) != Ruling::passed)
      text = "or " + element_text(block.format, code);
  }
  return text;
}

std::string table_row(std::string_view lane, std::initializer_list<std::string> fields) {
  std::string text = fmt::format("  {:>4}", lane);
  for (const std::string& field : fields)
    text += fmt::format("  {:<{}}", field, &field == fields.begin() ? 34 : 16);
  return text.erase(text.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string explain_quantizing(const BlockCell& cell, const BlockCodes& question) {
  const TensorBlocks blocks(cell, question);
  BlockJudge judge(cell, Rigour::usual, 8);
  std::string text = name(cell) + '\n';
  Block block;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks.read(i, block);
    const BlockFormat& format = block.format;
    block.scale = reference::block_scale(cell.from, format, block.inputs);
    for (std::size_t lane = 0; lane < block.size(); ++lane)
      block.elements.push_back(reference::element_for(
          format, block.scale, lane, reference::decode(cell.from, block.inputs[lane])));
    const std::uint32_t largest = largest_of(cell.from, block);
    const Footing footing = judge.footing(block);
    if (i == 0 && derives_tensor_scale(cell.format))
      text += labelled("t", option_text(format.scale));
    if (blocks.size() > 1) text += '\n' + labelled("block", std::to_string(i));
    text += labelled("largest", largest_text(cell.from, block)) +
            labelled("rule", scale_rule_text(format, reference::decode(cell.from, largest))) +
            labelled("scale", scale_text(format, block.scale)) +
            labelled("accepted", other_scales_text(format, scale_range(cell.from, format, largest),
                                                   block.tensor_is_open)) +
            '\n' + table_row("lane", {"input", "scaled", "element", "value"});
    for (std::size_t lane = 0; lane < block.size(); ++lane) {
      const std::uint8_t element = block.elements[lane];
      text += table_row(
          std::to_string(lane),
          {coded_text(cell.from, block.inputs[lane]),
           scaled_text(cell.from, block, block.scale, lane), element_text(format, element),
           number_text(reference::dequantized(format, block.scale, lane, element)),
           leeway_text(judge, footing, block, lane)});
    }
  }
  return text;
}

std::string explain_dequantizing(const BlockCell& cell, const BlockCodes& question) {
  const Block block{
      .format = cell.format, .scale = question.scales.at(0), .elements = question.elements};
  BlockJudge judge(cell, Rigour::usual, 8);
  const Footing footing = judge.footing(block);
  std::string text = name(cell) + '\n' + labelled("scale", scale_text(cell.format, block.scale)) +
                     '\n' + table_row("lane", {"element", "product", "value"});
  for (std::size_t lane = 0; lane < block.size(); ++lane) {
    const std::uint32_t value = judge.expected(footing, block, lane);
    text += table_row(
        std::to_string(lane),
        {element_text(cell.format, block.elements[lane]),
         number_text(reference::dequantized(cell.format, block.scale, lane, block.elements[lane])),
         coded_text(cell.to, value),
         judge.ruling(footing, block, lane, value) == Ruling::open ? "open" : ""});
  }
  return text;
}

}  // namespace castcheck
