#include <fmt/format.h>

#include "harness/checks/files/quantize.h"
#include "harness/cli/block_files.h"
#include "harness/cli/options.h"

namespace castcheck::cli {
namespace {

constexpr const char* kReadFileHelp =
    "A .bin, .npy, .txt, .csv or .mem file; a .npz or .safetensors, with :TENSOR; or -";

Options quantizer_options() {
  const Options own = {
      block_option("The block format"),
      {"--engine", "impl|reference", "The SIMD library (the default) or the exact model"},
      form_option(),
      {"--packed", "", "ELEMENTS has two four-bit elements to a byte, low first"},
      values_option(),
  };
  return joined({own, block_tensor_options()});
}

bool may_be_standard_output(const std::string& path) {
  return path == kStandardStream || path == "/dev/stdout" || path.ends_with("/fd/1");
}

int quantize_arguments(const Arguments& arguments) {
  const std::string& scales = arguments.text("SCALES");
  const std::string& elements = arguments.text("ELEMENTS");
  const BlockFileJob job =
      read_block_file_job(arguments, BlockOperation::quantize,
                          {arguments.text("IN"), scales, elements}, Writes::answers);
  const BlockFormat found =
      quantize_file(job.cell, read_engine(arguments, "impl"), job.paths, job.options);
  const bool is_taken = may_be_standard_output(scales) || may_be_standard_output(elements);
  if (derives_tensor_scale(job.cell.format))
    fmt::print(is_taken ? stderr : stdout, "{}\n", name(found));
  return 0;
}

int dequantize_arguments(const Arguments& arguments) {
  const BlockFileJob job = read_block_file_job(
      arguments, BlockOperation::dequantize,
      {std::nullopt, arguments.text("SCALES"), arguments.text("ELEMENTS"), arguments.text("OUT")},
      Writes::answers);
  dequantize_file(job.cell, read_engine(arguments, "impl"), job.paths, job.options);
  return 0;
}

}  // namespace

Command quantize_command() {
  const Options from = {{"--from", "FORMAT", "That of the inputs: f32, f16 or bf16"}};
  const Options files = {
      {"IN", "", kReadFileHelp},
      {"SCALES", "", "Gets a scale for each block; may be `none` if the format gives its scale"},
      {"ELEMENTS", "", "Gets an element for each input"},
  };
  return {"quantize", "Quantize a file into a block format; t=amax prints the format that it found",
          "castcheck quantize --from f32 --block mx:e2m1 weights.npy scales.npy elements.npy",
          joined({from, quantizer_options(), files}), quantize_arguments};
}

Command dequantize_command() {
  const Options to = {{"--to", "FORMAT", "That of the values: f32, f16 or bf16"}};
  const Options files = {
      {"SCALES", "", "A scale for each block, or `none` if the format gives its scale"},
      {"ELEMENTS", "", kReadFileHelp},
      {"OUT", "", "A file, written whole or not at all, or -"},
  };
  return {"dequantize", "Turn a block format's scales and elements back into values",
          "castcheck dequantize --to f32 --block mx:e2m1 scales.npy elements.npy values.npy",
          joined({to, quantizer_options(), files}), dequantize_arguments};
}

}  // namespace castcheck::cli
