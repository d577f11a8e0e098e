// The block formats: against ggml, against our plain casts, and from memory against a copy.
#include <fmt/format.h>

#include <cstdlib>

#include "castcheck/quantize.h"
#include "harness/benchmarks/loops.h"
#include "model/blocks.h"

namespace castcheck {
namespace {

// Of a weight matrix. Only the formats that have a scale for each row or tile care.
constexpr std::size_t kColumns = 512;

// These have no target. With the ones that have, they take every path of the implementation.
constexpr std::pair<Format, std::string_view> kOtherBlockFormats[] = {
    {Format::bf16, "mx:e2m1"},
    {Format::bf16, "nvfp4"},
    {Format::f16, "mx:e4m3fn"},
    {Format::f32, "nvfp4:t=amax"},
    {Format::f32, "mx:mxint8"},
    {Format::f32, "mx:e4m3fn:round=floor"},
    {Format::f32, "scaled:e4m3fn"},
    {Format::f32, "scaled:e4m3fn:size=128x128"},
    {Format::f32, "scaled:u8:size=row:zero=128"},
    {Format::bf16, "hif4"}};

// Elements of four bits are packed, as ggml's are. The scales follow the elements.
struct BlockLayout {
  BlockLayout(const BlockFormat& format, std::size_t count)
      : shape{kColumns, count / kColumns},
        packing(info(format.element).bits == 4 ? Packing::nibbles : Packing::bytes),
        scales_at(element_bytes(count, packing)),
        size(scales_at + scale_shape(format, shape).count() * scale_size(format)) {}

  TensorShape shape;
  Packing packing;
  std::size_t scales_at;
  std::size_t size;
};

Loop quantizing_loop(Format from, const BlockFormat& format, InstructionSet set) {
  return [=](const void* input, void* output, std::size_t count) {
    const BlockLayout layout(format, count);
    quantize(from, format, layout.shape, input,
             static_cast<std::uint8_t*>(output) + layout.scales_at, output, layout.packing, set);
  };
}

std::string quantizing(Loops& loops, Format from, std::string_view block,
                       std::size_t count = kInCache) {
  return loops.add(
      fmt::format("blocks/{}/{}>{}", count == kInCache ? "cache" : "memory", name(from), block),
      quantizing_loop(from, parse_block_format(block), loops.set()), normal_values({from}), count);
}

std::string dequantizing(Loops& loops, std::string_view block, Format to = Format::f32) {
  const BlockFormat format = parse_block_format(block);
  const BlockLayout layout(format, kInCache);
  const InstructionSet set = loops.set();
  const auto loop = [=](const void* input, void* output, std::size_t /*count*/) {
    dequantize(to, format, layout.shape, static_cast<const std::uint8_t*>(input) + layout.scales_at,
               input, output, layout.packing, set);
  };
  return loops.add(fmt::format("blocks/cache/{}>{}", block, name(to)), loop, [=] {
    // Whole cache lines, since the output follows.
    Bytes tensor((layout.size + 63) / 64 * 64);
    quantizing_loop(Format::bf16, format, set)(normal_values({Format::bf16})().data(),
                                               tensor.data(), kInCache);
    return tensor;
  });
}

std::string ggml(Loops& loops, std::string_view block) {
  std::string workload = fmt::format("blocks/peer/ggml_{}", block);
  const char* const library = std::getenv("CASTCHECK_GGML");
  if (library == nullptr || *library == '\0') return workload;
  const auto quantize_row = reinterpret_cast<void (*)(const void*, void*, std::int64_t)>(
      function_in(library, fmt::format("quantize_row_{}_ref", block)));
  return loops.add(workload, quantize_row, normal_values({Format::f32}));
}

}  // namespace

std::vector<Goal> add_block_workloads(Loops& loops) {
  const Goal fp4{"`f32` to MXFP4 and to NVFP4, in cache",
                 "ggml's reference quantizers",
                 15,
                 false,
                 {{quantizing(loops, Format::f32, "mx:e2m1"), ggml(loops, "mxfp4")},
                  {quantizing(loops, Format::f32, "nvfp4"), ggml(loops, "nvfp4")}}};

  Goal in_cache{"`f32` and `bf16` to MXFP8, in cache", "our plain cast to `e4m3fn`", 0.6};
  Goal in_memory{"the same from memory; 64 M", "a bare copy with the same sizes", 0.7};
  for (const Format from : {Format::f32, Format::bf16}) {
    const Conversion cast{from, Format::e4m3fn};
    in_cache.comparisons.push_back({quantizing(loops, from, "mx:e4m3fn"), loops.cast(cast)});
    in_memory.comparisons.push_back(
        {quantizing(loops, from, "mx:e4m3fn", kInMemory), loops.copy(cast)});
  }

  Goal back{"MX with each element, and NVFP4, to `f32`, in cache", "our plain cast from `e4m3fn`",
            0.6};
  for (const char* block : {"mx:e4m3fn", "mx:e5m2", "mx:e3m2", "mx:e2m3", "mx:e2m1", "mx:e1m2",
                            "mx:mxint8", "nvfp4", "nvfp4:t=0.3", "nvfp4:g=0.3"}) {
    back.comparisons.push_back(
        {dequantizing(loops, block), loops.cast({Format::e4m3fn, Format::f32})});
  }

  for (const auto& [from, block] : kOtherBlockFormats) quantizing(loops, from, block);
  for (const char* block : {"scaled:e4m3fn", "hif4"}) dequantizing(loops, block);
  for (const char* block : {"mx:e4m3fn", "nvfp4:t=0.3"}) dequantizing(loops, block, Format::bf16);
  return {fp4, in_cache, in_memory, back};
}

}  // namespace castcheck
