#include "python/core/functions.h"

#include <fmt/ranges.h>

#include <bit>
#include <memory>

#include "harness/cases/inputs.h"
#include "harness/targets/engine.h"
#include "harness/targets/process/values.h"
#include "harness/text/format_sheet.h"
#include "harness/text/profile_file.h"
#include "harness/text/values.h"
#include "model/cells.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/encode.h"

namespace castcheck::python {
namespace {

// Python keeps it as one number, so that a call need not read any name.
struct CellPlan {
  Conversion cell;
  Engine engine = Engine::impl;
  std::uint16_t unused = 0;
};

void refuse_stray_bits(Format format, const Buffer& codes) {
  const std::size_t size = element_size(format);
  const std::size_t index = find_stray_bits(format, codes.at(0), codes.size() / size);
  if (index == codes.size() / size) return;
  throw std::invalid_argument(
      fmt::format("element {} is 0x{:X}, which is no code of {}: those go up to 0x{:X}", index,
                  load_element(codes.at(0), size, index), name(format), code_mask(format)));
}

}  // namespace

PyObject* format_names(const Arguments& /*arguments*/) {
  std::vector<std::string_view> names;
  for (const FormatInfo& row : kFormats) names.push_back(row.name);
  return new_text(fmt::to_string(fmt::join(names, " ")));
}

PyObject* format_facts(const Arguments& arguments) {
  const Format format = parse_format(arguments.text(0));
  const FormatInfo& row = info(format);
  const auto value = [&](std::uint64_t code) { return new_text(value_text(format, code)); };
  const bool floating = is_float(format);
  const std::uint64_t least = is_unsigned_float(format) ? reference::encode(format, false, 0)
                                                        : reference::largest_code(format, true);
  const std::uint64_t least_positive = reference::encode(format, false, has_zero(format) ? 1 : 0);
  return Py_BuildValue(
      "(NiiNNNNNNNN)", new_text(row.name), row.bits, static_cast<int>(element_size(format)),
      PyBool_FromLong(floating), value(reference::largest_code(format, false)), value(least),
      value(least_positive), value(floating ? least_normal_code(format) : least_positive),
      PyBool_FromLong(has_nan(format)), PyBool_FromLong(has_infinity(format)),
      new_text(row.aliases));
}

PyObject* load_profiles(const Arguments& arguments) {
  const Buffer text(arguments[0]);
  adopt_profiles(std::string(text.bytes().begin(), text.bytes().end()));
  return new_none();
}

PyObject* plan_cell(const Arguments& arguments) {
  const Conversion cell{parse_format(arguments.text(0)), parse_format(arguments.text(1)),
                        parse_round(arguments.text(2)), arguments.truth(3),
                        parse_profile(arguments.text(4))};
  if (is_trunc_with_overflow(arguments.text(2)) && cell.saturate)
    throw std::invalid_argument("`truncwithoverflow` means trunc with saturation off");
  const bool takes_bits = takes_random_bits(cell.round);
  takes_bits ? require_given_bits(cell) : require_no_random_bits(cell);
  const CellPlan plan{cell, parse_engine(arguments.text(5))};
  return Py_BuildValue("(KI)", std::bit_cast<unsigned long long>(plan),
                       takes_bits ? random_mask(cell.round) : 0U);
}

PyObject* convert_buffer(const Arguments& arguments) {
  const auto plan = std::bit_cast<CellPlan>(arguments.number(0));
  const Buffer input(arguments[1]);
  const Buffer output(arguments[2], PyBUF_WRITABLE);
  const Buffer flags(arguments[3], PyBUF_WRITABLE);
  const Buffer random(arguments[4]);
  const std::size_t input_size = element_size(plan.cell.from);
  const std::size_t output_size = element_size(plan.cell.to);
  const std::size_t count = input.size() / input_size;
  output.require_size(count * output_size);
  flags.require_size(count);
  random.require_size(count * sizeof(std::uint32_t));
  // The reference is slow enough that Ctrl-C must be looked for.
  const std::size_t block = plan.engine == Engine::reference ? 1 << 17 : count;
  for (std::size_t done = 0; done < count; done += block) {
    if (done > 0 && PyErr_CheckSignals() != 0) throw Raised();
    without_gil([&] {
      if (done == 0) refuse_stray_bits(plan.cell.from, input);
      convert_by(plan.engine, plan.cell, input.at(done * input_size),
                 reinterpret_cast<const std::uint32_t*>(random.at(done * sizeof(std::uint32_t))),
                 output.at(done * output_size), flags.at(done), std::min(block, count - done));
    });
  }
  return new_none();
}

// NumPy aligns its arrays to 16 bytes, and stores across cache lines slow the fast kernels by a
// sixth.
PyObject* convert_aligned(const Arguments& arguments) {
  constexpr std::size_t kLine = 64;
  constexpr std::size_t kMostBytes = 4 << 20;  // from here on NumPy asks for huge pages
  const auto plan = std::bit_cast<CellPlan>(arguments.number(0));
  const Buffer input(arguments[1], PyBUF_STRIDES);
  const std::size_t count = input.size() / element_size(plan.cell.from);
  const std::size_t size = count * element_size(plan.cell.to);
  if (!input.is_contiguous() || size >= kMostBytes) return new_none();
  std::unique_ptr<PyObject, void (*)(PyObject*)> block(
      checked(PyByteArray_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size + kLine))),
      Py_DecRef);
  char* const bytes = PyByteArray_AsString(block.get());
  const std::size_t offset = -reinterpret_cast<std::uintptr_t>(bytes) % kLine;
  without_gil([&] {
    refuse_stray_bits(plan.cell.from, input);
    convert_by(plan.engine, plan.cell, input.at(0), nullptr, bytes + offset, nullptr, count);
  });
  // So small a number is never allocated.
  PyObject* const start = PyLong_FromSize_t(offset);
  PyObject* const pair = PyTuple_Pack(2, block.get(), start);
  Py_DecRef(start);
  return pair;
}

PyObject* require_codes(const Arguments& arguments) {
  refuse_stray_bits(parse_format(arguments.text(0)), Buffer(arguments[1]));
  return new_none();
}

PyObject* exact_codes(const Arguments& arguments) {
  const Format held = parse_format(arguments.text(0));
  const Format format = parse_format(arguments.text(1));
  const Buffer values(arguments[2]);
  const Buffer codes(arguments[3], PyBUF_WRITABLE);
  const std::size_t count = values.size() / element_size(held);
  codes.require_size(count * element_size(format));
  without_gil([&] {
    protocol::ExactCoder coder(held, format);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t value = load_element(values.at(0), element_size(held), i);
      const std::optional<std::uint64_t> code = coder.code_of(value & code_mask(held));
      if (!code) {
        throw std::invalid_argument(fmt::format("element {} is {}, which {} cannot hold", i,
                                                value_text(held, value), name(format)));
      }
      store_element(codes.at(0), element_size(format), i, *code);
    }
  });
  return new_none();
}

PyObject* value_code(const Arguments& arguments) {
  return PyLong_FromUnsignedLongLong(
      parse_value(parse_format(arguments.text(0)), arguments.text(1)).code);
}

PyObject* inputs_of_level(const Arguments& arguments) {
  const Conversion cell{parse_format(arguments.text(0)), parse_format(arguments.text(1))};
  const Level level = parse_level(arguments.text(2));
  if (level == Level::exhaustive)
    throw std::invalid_argument("inputs are of quick or standard; only a check sweeps all 2^32");
  const std::uint64_t seed = arguments.number(3);
  const Format sent = arguments.truth(4) ? protocol::widened(cell.from) : cell.from;
  const Bytes elements = without_gil([&] {
    const Codes codes = level_inputs(cell.from, cell.to, level, seed);
    Bytes bytes(codes.size() * element_size(sent));
    protocol::write_inputs(
        {.cell = cell, .input = to_bytes(cell.from, codes).data(), .count = codes.size()}, sent,
        bytes.data());
    return bytes;
  });
  return Py_BuildValue("(NN)", new_text(name(sent)), new_bytearray(elements));
}

}  // namespace castcheck::python
