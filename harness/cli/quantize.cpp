#include <fmt/format.h>

#include <algorithm>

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
  const std::string& in = arguments.text("IN");
  const std::vector<std::string> out = {arguments.text("SCALES"), arguments.text("ELEMENTS")};
  const BlockFileJob job = read_block_file_job(arguments, BlockOperation::quantize, {in}, out);
  const BlockFormat found =
      quantize_file(job.cell, read_engine(arguments, "impl"), {in, out[0], out[1]}, job.options);
  if (derives_tensor_scale(job.cell.format)) {
    fmt::print(std::any_of(out.begin(), out.end(), may_be_standard_output) ? stderr : stdout,
               "{}\n", name(found));
  }
  return 0;
}

int dequantize_arguments(const Arguments& arguments) {
  const std::vector<std::string> in = {arguments.text("SCALES"), arguments.text("ELEMENTS")};
  const std::string& out = arguments.text("OUT");
  const BlockFileJob job = read_block_file_job(arguments, BlockOperation::dequantize, in, {out});
  dequantize_file(job.cell, read_engine(arguments, "impl"), {std::nullopt, in[0], in[1], out},
                  job.options);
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
