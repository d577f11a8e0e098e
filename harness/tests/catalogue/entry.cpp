// The plug-in's entry point, and the correct converters.
#include <algorithm>
#include <cfenv>
#include <cstdlib>

#include "harness/tests/catalogue/catalogue.h"
#include "harness/tests/catalogue/parts.h"
#include "model/hash.h"

namespace castcheck::catalogue {

// A call for one element is slow, and the long calls repeat their inputs.
Answer right_answer(const Conversion& cell, std::uint64_t input) {
  struct Remembered {
    std::optional<Conversion> cell;
    std::uint64_t input = 0;
    Answer answer;
  };
  static std::vector<Remembered> memory(1 << 16);
  Remembered& slot = memory[mix(input + static_cast<std::uint64_t>(cell.to)) % memory.size()];
  if (slot.cell != cell || slot.input != input) {
    slot = {cell, input};
    convert_with_flags(cell, &input, &slot.answer.bits, &slot.answer.flags, 1);
  }
  return slot.answer;
}

int convert_correctly(const castcheck_call* call) {
  const Conversion cell = cell_of(call);
  if (call->element_flags != nullptr) {
    convert_with_flags(cell, call->input, call->output, call->element_flags, call->count);
  } else if (call->accumulated_flags != nullptr) {
    *call->accumulated_flags =
        convert_accumulating_flags(cell, call->input, call->output, call->count);
  } else {
    convert(cell, call->input, call->output, call->count);
  }
  return CASTCHECK_OK;
}

namespace {

// As x86 answers: a NaN keeps its payload, and what an i32 cannot hold gives the least one.
Answer other_open_answers(const Conversion& cell, std::uint64_t input) {
  Answer answer = right_answer(cell, input);
  if (cell.to == Format::i32) {
    if (answer.flags == kInvalid) answer.bits = 0x80000000;
  } else if ((answer.bits & 0x7FFF) > 0x7C00) {
    answer.bits |= (input >> 13) & 0x3FF;
  }
  return answer;
}

std::uint64_t sign_extended_i4(const Conversion& cell, std::uint64_t input) {
  return (right_answer(cell, input).bits ^ 8) - 8;
}

// Also fails if an earlier call's mode is still in force.
int leaves_rounding_mode(const castcheck_call* call) {
  if (std::fegetround() != FE_TONEAREST) return CASTCHECK_ERROR;
  std::fesetround(FE_UPWARD);
  return convert_correctly(call);
}

void offer(castcheck_host* host, const Conversion& cell, int flags, castcheck_convert_fn function) {
  host->offer_cell(host,
                   {static_cast<int>(cell.from), static_cast<int>(cell.to),
                    static_cast<int>(cell.round), cell.saturate, static_cast<int>(cell.profile)},
                   flags, function, nullptr);
}

bool offer_correct_cells(castcheck_host* host, std::string_view name) {
  using enum Format;
  const auto offer_all = [&](const CellFilter& filter, int flags, castcheck_convert_fn function) {
    for (const Conversion& cell : select_cells(filter)) offer(host, cell, flags, function);
    return true;
  };
  const CellFilter several = {{f16, i8}, {hif8, u4}};
  if (name == "values_only") return offer_all(several, CASTCHECK_NO_FLAGS, convert_correctly);
  if (name == "element_flags")
    return offer_all(several, CASTCHECK_ELEMENT_FLAGS, convert_correctly);
  if (name == "accumulated_flags") {
    return offer_all({{f32}, {f16}, {Round::rint}}, CASTCHECK_ACCUMULATED_FLAGS, convert_correctly);
  }
  if (name == "other_open_answers") {
    return offer_all({{f32}, {f16, i32}, {Round::rint}, {false}, {Profile::ieee}},
                     CASTCHECK_ELEMENT_FLAGS, each<other_open_answers>);
  }
  if (name == "sign_extended_i4") {
    return offer_all({{i8}, {i4}, {Round::rint}}, CASTCHECK_NO_FLAGS, each<sign_extended_i4>);
  }
  if (name == "leaves_rounding_mode") {
    return offer_all({{i32}, {f32}, {Round::rint}}, CASTCHECK_NO_FLAGS, leaves_rounding_mode);
  }
  return false;
}

const WrongTarget* wrong_target(std::string_view name) {
  const auto& targets = wrong_targets();
  const auto target = std::find_if(targets.begin(), targets.end(),
                                   [&](const WrongTarget& entry) { return entry.name == name; });
  return target == targets.end() ? nullptr : &*target;
}

castcheck_convert_fn converter(const WrongTarget& target) {
  Converters converters = element_faults();
  converters.merge(call_faults());
  converters.merge(shape_faults());
  return converters.at(target.name);
}

int flags_of(const WrongTarget& target) {
  if (target.kind != Kind::flag) return CASTCHECK_NO_FLAGS;
  return target.fault == Fault::flags ? CASTCHECK_ELEMENT_FLAGS : CASTCHECK_ACCUMULATED_FLAGS;
}

std::array<castcheck_convert_fn, 2> both;

// The second fault's results where they are wrong, and otherwise the first one's.
int convert_with_both(const castcheck_call* call) {
  const Conversion cell = cell_of(call);
  const std::size_t size = element_size(cell.to);
  auto* const output = static_cast<std::uint8_t*>(call->output);
  const std::vector<std::uint8_t> before(output, output + call->count * size);
  std::vector<std::uint8_t> right(before.size());
  convert(cell, call->input, right.data(), call->count);
  both[1](call);
  const std::vector<std::uint8_t> second(output, output + before.size());
  std::copy(before.begin(), before.end(), output);
  both[0](call);
  for (std::size_t i = 0; i < call->count; ++i) {
    const std::uint64_t code = load_element(second.data(), size, i);
    if (code != load_element(right.data(), size, i)) store_element(output, size, i, code);
  }
  return CASTCHECK_OK;
}

// One name, or two with a plus between them.
bool offer_wrong_cells(castcheck_host* host, std::string_view names) {
  const std::size_t plus = names.find('+');
  const WrongTarget* const first = wrong_target(names.substr(0, plus));
  const WrongTarget* const second = wrong_target(names.substr(plus + 1));
  if (first == nullptr || second == nullptr) return false;
  both = {converter(*first), converter(*second)};
  if (first == second || first->cell != second->cell) {
    offer(host, first->cell, flags_of(*first), both[0]);
    if (first != second) offer(host, second->cell, flags_of(*second), both[1]);
  } else {
    offer(host, first->cell, CASTCHECK_NO_FLAGS, convert_with_both);
  }
  return true;
}

}  // namespace
}  // namespace castcheck::catalogue

CASTCHECK_PLUGIN(host) {
  using namespace castcheck::catalogue;
  const char* const name = std::getenv("CASTCHECK_FAULT");
  if (name != nullptr && (offer_operations(host, name) || offer_correct_cells(host, name) ||
                          offer_wrong_cells(host, name) || offer_quantizers(host, name))) {
    host->set_name(host, name);
  } else {
    host->fail(host, "set CASTCHECK_FAULT to a name from catalogue.h or block_catalogue.h");
  }
}
