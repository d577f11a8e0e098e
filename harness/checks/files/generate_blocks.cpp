#include "harness/checks/files/generate_blocks.h"

#include <bit>

#include "harness/cases/blocks/calls.h"
#include "harness/cases/blocks/shapes.h"
#include "harness/vectors/writer.h"

namespace castcheck {
namespace {

// The level's whole blocks. A scale for the whole tensor can be only one, so that gets every
// element.
BlockCodes dequantizer_codes_for_a_file(const BlockCell& cell, Level level, std::uint64_t seed) {
  const TensorShape one = usual_block(cell.format);
  BlockCodes all{{one.columns, 0}};
  if (cell.format.rows == 0) {
    constexpr float kScaleWithAllBitsInUse = 0.3F;
    const float scale = has_given_scale(cell.format) ? cell.format.scale : kScaleWithAllBitsInUse;
    all.scales = {std::bit_cast<std::uint32_t>(scale)};
    for (std::uint64_t code = 0; code <= code_mask(cell.format.element); ++code)
      all.elements.push_back(code);
    all.shape = {all.elements.size()};
    return all;
  }
  level_calls(cell, level, seed, [&](const BlockCase& call) {
    const BlockCodes& codes = call.period;
    if (codes.elements.size() < codes.shape.count()) return;
    for (std::size_t block = 0; block < codes.scales.size(); ++block) {
      const BlockSpan span = block_span(cell.format, codes.shape, block);
      if (span.columns != one.columns || span.rows != one.rows) continue;
      all.scales.push_back(codes.scales[block]);
      for (std::size_t lane = 0; lane < span.count(); ++lane)
        all.elements.push_back(codes.elements[span.index(lane)]);
      all.shape.rows += one.rows;
    }
  });
  return all;
}

}  // namespace

Shape write_block_questions(const BlockCell& cell, Level level, std::uint64_t seed,
                            const BlockPaths& paths, const BlockFileOptions& options) {
  const BlockCodes codes = cell.has_inputs() ? inputs_for_a_file(cell, level, seed)
                                             : dequantizer_codes_for_a_file(cell, level, seed);
  Shape shape = {codes.shape.rows, codes.shape.columns};
  OutputBatch all;
  const auto write = [&](const std::optional<std::string>& path, BlockPart part, const auto& list) {
    if (!path) return;
    const FileSpec spec = block_file_spec(cell, part, options);
    Bytes bytes = to_bytes(spec.format(), std::vector<std::uint64_t>(list.begin(), list.end()));
    RowWriter writer(*path, spec,
                     part == BlockPart::scales ? shape_of_scales(cell.format, shape) : shape);
    writer.write_column(bytes);
    writer.commit();
  };
  write(paths.inputs, BlockPart::inputs, codes.inputs);
  write(paths.scales, BlockPart::scales, codes.scales);
  write(paths.elements, BlockPart::elements, codes.elements);
  all.commit();
  return shape;
}

}  // namespace castcheck
