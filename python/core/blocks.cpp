#include "python/core/functions.h"

#include "harness/cases/blocks/calls.h"
#include "harness/targets/engine.h"
#include "harness/targets/process/values.h"
#include "model/elements.h"
#include "model/names.h"

namespace castcheck::python {
namespace {

// The arguments that quantizing and dequantizing share. `wide` is the inputs or the values.
struct BlockCall {
  BlockCall(const Arguments& arguments, int wide_access, int narrow_access)
      : format(parse_block_format(arguments.text(0))),
        wide_format(parse_format(arguments.text(1))),
        engine(parse_engine(arguments.text(2))),
        packing(arguments.truth(3) ? Packing::nibbles : Packing::bytes),
        shape{arguments.number(4), arguments.number(5), arguments.number(6)},
        wide(arguments[7], wide_access),
        scales(arguments[8], narrow_access),
        elements(arguments[9], narrow_access) {
    wide.require_size(shape.count() * element_size(wide_format));
    scales.require_size(scale_shape(format, shape).count() * scale_size(format));
    elements.require_size(element_bytes(shape.count(), packing));
  }

  BlockFormat format;
  Format wide_format;
  Engine engine;
  Packing packing;
  TensorShape shape;
  Buffer wide;
  Buffer scales;
  Buffer elements;
};

}  // namespace

PyObject* block_facts(const Arguments& arguments) {
  const BlockFormat format = parse_block_format(arguments.text(0));
  const bool has_scale = format.source != ScaleSource::derived;
  const double scale = format.source == ScaleSource::inverse ? 1.0 / format.scale : format.scale;
  return Py_BuildValue("(NNNIINN)", new_text(name(format)), new_text(name(scale_format(format))),
                       new_text(name(format.element)), format.rows, format.columns,
                       has_scale ? PyFloat_FromDouble(scale) : new_none(),
                       PyBool_FromLong(derives_tensor_scale(format)));
}

PyObject* quantize_buffer(const Arguments& arguments) {
  const BlockCall call(arguments, PyBUF_SIMPLE, PyBUF_WRITABLE);
  return new_text(name(without_gil([&] {
    return quantize_by(call.engine, call.wide_format, call.format, call.shape, call.wide.at(0),
                       call.scales.at(0), call.elements.at(0), call.packing);
  })));
}

PyObject* dequantize_buffer(const Arguments& arguments) {
  const BlockCall call(arguments, PyBUF_WRITABLE, PyBUF_SIMPLE);
  without_gil([&] {
    dequantize_by(call.engine, call.wide_format, call.format, call.shape, call.scales.at(0),
                  call.elements.at(0), call.wide.at(0), call.packing);
  });
  return new_none();
}

PyObject* block_inputs(const Arguments& arguments) {
  const BlockCell cell{.format = parse_block_format(arguments.text(1)),
                       .from = parse_format(arguments.text(0))};
  require_exists(cell);
  const Level level = parse_level(arguments.text(2));
  if (level == Level::exhaustive)
    throw std::invalid_argument("inputs are of quick or standard; only a check is exhaustive");
  const std::uint64_t seed = arguments.number(3);
  const Format sent = arguments.truth(4) ? protocol::widened(cell.from) : cell.from;
  const BlockCodes codes = without_gil([&] { return inputs_for_a_file(cell, level, seed); });
  const Bytes inputs =
      to_bytes(cell.from, std::vector<std::uint64_t>(codes.inputs.begin(), codes.inputs.end()));
  Bytes elements(codes.inputs.size() * element_size(sent));
  protocol::write_inputs(
      {.cell = {cell.from, Format::f32}, .input = inputs.data(), .count = codes.inputs.size()},
      sent, elements.data());
  return Py_BuildValue("(NNn)", new_text(name(sent)), new_bytearray(elements),
                       static_cast<Py_ssize_t>(codes.shape.columns));
}

}  // namespace castcheck::python
