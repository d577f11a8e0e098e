#include "harness/checks/files/verify_blocks.h"

#include <bit>

#include "harness/judge/blocks/tally.h"
#include "harness/judge/blocks/tensor.h"

namespace castcheck {
namespace {

// The tally keeps dozens of blocks as evidence, so it gets longer ones than a usual tile in pieces.
constexpr std::size_t kLongestJudgedPiece = 128 * 128;

template <class Code>
void gather_lanes(const Bytes& run, std::size_t size, const BlockSpan& span, std::size_t first,
                  std::size_t count, std::vector<Code>& lanes) {
  lanes.resize(run.empty() ? 0 : count);
  for (std::size_t i = 0; i < lanes.size(); ++i)
    lanes[i] = static_cast<Code>(load_element(run.data(), size, span.index(first + i)));
}

// Gives the tally the blocks of each run.
class BlockFileJudge {
 public:
  // `block` has what all blocks of the tensor share.
  BlockFileJudge(const BlockCell& cell, const BlockRuns& runs, BlockFiles& files, Block block,
                 BlockTally& tally)
      : cell_(cell), runs_(runs), files_(files), block_(std::move(block)), tally_(tally) {
    if (files.elements) scales_.emplace(runs, files.scales_if_any(), !cell.has_inputs());
    if (files.inputs && runs.splits_blocks()) table_ = largest_of_blocks(runs, *files.inputs);
  }

  void judge(const BlockRun& run) {
    const std::size_t blocks = runs_.scale_count(run);
    if (files_.inputs) files_.inputs->read(run.shape.count(), inputs_);
    if (files_.elements) files_.elements->read(run.shape.count(), elements_);
    if (files_.values) files_.values->read(run.shape.count(), values_);
    if (table_) table_->read(run.first_scale, blocks, largest_);
    const std::uint8_t* const scales = scales_ ? scales_->of(run).data() : nullptr;
    for (std::size_t i = 0; i < blocks; ++i) {
      block_.index = run.first_scale + i;
      if (scales != nullptr) block_.scale = load_element(scales, scale_size(cell_.format), i);
      judge_block(run, i);
    }
  }

 private:
  void judge_block(const BlockRun& run, std::size_t index) {
    const BlockSpan span = block_span(runs_.format(), run.shape, index);
    const bool is_whole = !runs_.splits_blocks() && span.count() <= kLongestJudgedPiece;
    block_.columns = is_whole ? span.columns : 0;
    block_.largest.reset();
    if (!is_whole && files_.inputs) block_.largest = largest_of_whole(span, index);
    const std::uint64_t first_lane = run.column + run.row * row_length(span);
    for (std::size_t first = 0; first < span.count(); first += kLongestJudgedPiece) {
      const std::size_t count = std::min(kLongestJudgedPiece, span.count() - first);
      gather_lanes(inputs_, element_size(cell_.from), span, first, count, block_.inputs);
      gather_lanes(elements_, 1, span, first, count, block_.elements);
      gather_lanes(values_, element_size(cell_.to), span, first, count, block_.values);
      block_.first_lane = first_lane + first;
      tally_.add(block_);
    }
  }

  // Of the tile in hand, of which the span may have only a part.
  std::size_t row_length(const BlockSpan& span) const {
    if (!runs_.splits_blocks() || cell_.format.rows <= 1) return span.columns;
    return block_span(cell_.format, tensor_shape(files_.shape), block_.index).columns;
  }

  std::uint32_t largest_of_whole(const BlockSpan& span, std::size_t index) const {
    const std::size_t size = element_size(cell_.from);
    if (table_) return load_element(largest_.data(), size, index);
    std::uint32_t largest = 0;
    for (std::size_t row = 0; row < span.rows; ++row) {
      const std::uint8_t* const first = &inputs_[(span.first + row * span.stride) * size];
      largest = std::max(largest, largest_among(cell_.from, first, span.columns));
    }
    return largest;
  }

  const BlockCell& cell_;
  const BlockRuns& runs_;
  BlockFiles& files_;
  Block block_;
  BlockTally& tally_;
  std::optional<RunScales> scales_;
  std::optional<BlockTable> table_;  // of split blocks' largest magnitudes
  Bytes inputs_;
  Bytes elements_;
  Bytes values_;
  Bytes largest_;
};

// Judges the stored tensor scale, if any. Returns what the tensor's blocks share.
Block block_under_amax(const BlockCell& cell, CodeFile& inputs,
                       std::optional<StoredTensorScale> stored, BlockTally& tally) {
  BlockCodes extremes{.inputs = extremes_of_tensor(inputs)};
  extremes.shape = {extremes.inputs.size()};
  const auto call = std::make_shared<const BlockCase>(BlockCase{cell, extremes});
  if (stored) {
    const float own = std::bit_cast<float>(stored->code);
    extremes.tensor_scale = std::bit_cast<std::uint32_t>(stored->is_inverse ? 1 / own : own);
  }
  Block block;
  TensorBlocks(cell, extremes).read(0, block);
  if (!block.tensor_is_open) tally.add_tensor_scale(extremes, call);
  if (stored && extremes.tensor_scale == std::bit_cast<std::uint32_t>(block.format.scale))
    block.format = stored->applied_to(block.format);
  return block;
}

}  // namespace

BlockFormat StoredTensorScale::applied_to(BlockFormat format) const {
  format.source = is_inverse ? ScaleSource::inverse : ScaleSource::given;
  format.scale = std::bit_cast<float>(code);
  return format;
}

void judge_block_files(BlockCell cell, const BlockPaths& paths, const BlockFileOptions& options,
                       std::optional<StoredTensorScale> stored, const Policy& policy,
                       Results& results) {
  BlockFiles files(cell, paths, options);
  cell.packing = files.elements && files.elements->is_packed() ? Packing::nibbles : Packing::bytes;
  BlockTally tally(cell, policy, results);
  Block shared{cell.format};
  if (derives_tensor_scale(cell.format))
    shared = block_under_amax(cell, files.inputs.value(), stored, tally);
  const BlockRuns runs(shared.format, tensor_shape(files.shape), options.lengths);
  BlockFileJudge judge(cell, runs, files, shared, tally);
  runs.for_each([&](const BlockRun& run) { judge.judge(run); });
  files.require_end();
  tally.finish();

  // Neither a scale that the format gave nor a tensor scale says anything of the blocks.
  const CheckResult& check = results.checks[{Suite::block, name(cell)}];
  const std::uint64_t idle =
      (cell.operation == BlockOperation::quantize && !files.scales ? check.blocks : 0) +
      (stored && derives_tensor_scale(cell.format) ? 1 : 0);
  if (check.counts.passed > idle || check.counts.mismatched + check.counts.known > 0) return;
  throw file_error((files.inputs ? files.inputs : files.elements).value().name(), "",
                   "nothing can be compared: " + name(cell.format) +
                       " leaves every answer open, as it does beside a NaN or an infinity; "
                       "--strict binds those");
}

}  // namespace castcheck
