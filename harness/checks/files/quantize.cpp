#include "harness/checks/files/quantize.h"

#include <algorithm>

#include "harness/vectors/writer.h"

namespace castcheck {
namespace {

BlockFormat with_scale_of_file(const BlockCell& cell, Engine engine, CodeFile& inputs) {
  if (!derives_tensor_scale(cell.format)) return cell.format;
  const std::uint32_t largest = extremes_of_tensor(inputs).front();
  std::uint8_t scale = 0;
  std::uint8_t element = 0;
  return quantize_by(engine, cell.from, cell.format, {1}, &largest, &scale, &element);
}

// Each part of a block is quantized as a row that begins with the whole block's largest magnitude,
// and so gets the whole block's scale.
class SplitQuantizer {
 public:
  SplitQuantizer(Engine engine, const BlockRuns& runs, CodeFile& inputs)
      : engine_(engine),
        from_(inputs.format()),
        runs_(runs),
        table_(largest_of_blocks(runs, inputs)) {}

  void quantize(const BlockRun& run, const Bytes& inputs, Bytes& scales, Bytes& elements) {
    const std::size_t size = element_size(from_);
    const std::size_t blocks = runs_.scale_count(run);
    const auto span = [&](std::size_t i) { return block_span(runs_.format(), run.shape, i); };
    const std::size_t width = 1 + span(0).columns;
    table_.read(run.first_scale, blocks, largest_);
    rows_.assign(blocks * width * size, 0);
    for (std::size_t i = 0; i < blocks; ++i) {
      std::uint8_t* const rest = std::copy_n(&largest_[i * size], size, &rows_[i * width * size]);
      std::copy_n(&inputs[span(i).first * size], span(i).columns * size, rest);
    }
    BlockFormat by_row = runs_.format();
    by_row.columns = 0;
    codes_.resize(blocks * width);
    quantize_by(engine_, from_, by_row, {width, blocks}, rows_.data(), scales.data(),
                codes_.data());
    for (std::size_t i = 0; i < blocks; ++i)
      std::copy_n(&codes_[i * width + 1], span(i).columns, &elements[span(i).first]);
  }

 private:
  Engine engine_;
  Format from_;
  const BlockRuns& runs_;
  BlockTable table_;
  Bytes largest_;
  Bytes rows_;
  Bytes codes_;
};

}  // namespace

BlockFormat quantize_file(const BlockCell& cell, Engine engine, const BlockPaths& paths,
                          const BlockFileOptions& options) {
  BlockFiles files(cell, {paths.inputs}, options);
  CodeFile& inputs = files.inputs.value();
  const FileSpec scales_spec = block_file_spec(cell, BlockPart::scales, options);
  const FileSpec elements_spec = block_file_spec(cell, BlockPart::elements, options);
  OutputBatch both;
  RowWriter elements_file(paths.elements.value(), elements_spec, files.shape);
  std::optional<RowWriter> scales_file;
  if (paths.scales)
    scales_file.emplace(*paths.scales, scales_spec, shape_of_scales(cell.format, files.shape));

  const BlockFormat format = with_scale_of_file(cell, engine, inputs);
  const BlockRuns runs(format, tensor_shape(files.shape), options.lengths);
  std::optional<SplitQuantizer> split;
  if (runs.splits_blocks()) split.emplace(engine, runs, inputs);
  Bytes codes;
  Bytes scales;
  Bytes elements;
  runs.for_each([&](const BlockRun& run) {
    inputs.read(run.shape.count(), codes);
    scales.resize(runs.scale_count(run) * scale_size(format));
    elements.resize(run.shape.count());
    if (split) {
      split->quantize(run, codes, scales, elements);
    } else {
      quantize_by(engine, cell.from, runs.format(), run.shape, codes.data(), scales.data(),
                  elements.data());
    }
    if (scales_file && run.row == 0 && run.column == 0) scales_file->write_column(scales);
    elements_file.write_column(elements);
  });
  files.require_end();
  if (scales_file) scales_file->commit();
  elements_file.commit();
  both.commit();
  return format;
}

void dequantize_file(const BlockCell& cell, Engine engine, const BlockPaths& paths,
                     const BlockFileOptions& options) {
  BlockFiles files(cell, {.scales = paths.scales, .elements = paths.elements}, options);
  const FileSpec spec = block_file_spec(cell, BlockPart::values, options);
  RowWriter writer(paths.values.value(), spec, files.shape);
  const BlockRuns runs(cell.format, tensor_shape(files.shape), options.lengths);
  RunScales scales(runs, files.scales_if_any(), true);
  Bytes elements;
  Bytes values;
  runs.for_each([&](const BlockRun& run) {
    files.elements.value().read(run.shape.count(), elements);
    values.resize(run.shape.count() * element_size(cell.to));
    dequantize_by(engine, cell.to, runs.format(), run.shape, scales.of(run).data(), elements.data(),
                  values.data());
    writer.write_column(values);
  });
  files.require_end();
  writer.commit();
}

}  // namespace castcheck
