#include "harness/cli/block_files.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "harness/campaign/campaign.h"
#include "harness/checks/files/generate_blocks.h"
#include "harness/cli/options.h"
#include "harness/vectors/array_header.h"
#include "harness/vectors/writer.h"
#include "model/names.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

constexpr std::string_view kNoScalesFile = "none";

std::optional<Shape> read_shape(const Arguments& arguments) {
  if (!arguments.has("--shape")) return std::nullopt;
  const std::string& given = arguments.text("--shape");
  std::string text = given;
  std::replace_if(
      text.begin(), text.end(),
      [](char c) { return std::string_view("x,()[]").find(c) != std::string_view::npos; }, ' ');
  ArrayHeader array;
  for (const std::string_view word : words_of(text)) {
    const std::uint64_t size =
        word.starts_with('0') ? 0 : whole_number<std::uint64_t>(word).value_or(0);
    if (!array.add_dimension(size)) throw std::invalid_argument(kShapeLimits);
  }
  if (!array.shape.empty() && array.count > 0) return array.shape;
  throw std::invalid_argument("--shape takes sizes from 1, such as 4096x1024, not " +
                              in_quotes(given));
}

std::optional<std::string> tensor_scale_path(const Arguments& arguments) {
  if (!arguments.has("--tensor-scale")) return arguments.text_if_any("--inverse-tensor-scale");
  refuse_options(arguments, {"--inverse-tensor-scale"}, "cannot go with --tensor-scale");
  return arguments.text("--tensor-scale");
}

void require_takes_tensor_scale(const BlockFormat& format, bool is_inverse, bool may_be_derived) {
  const std::string option = is_inverse ? "--inverse-tensor-scale" : "--tensor-scale";
  const bool is_nvfp4 = format.family == BlockFamily::nvfp4;
  if (!is_nvfp4 && (is_inverse || format.family != BlockFamily::scaled)) {
    throw std::invalid_argument(fmt::format("{} is for nvfp4{}, not for {}", option,
                                            is_inverse ? "" : " and scaled", name(format)));
  }
  const bool has_its_own = !is_nvfp4                      ? has_given_scale(format)
                           : derives_tensor_scale(format) ? !may_be_derived
                                                          : format.scale != 1;
  if (has_its_own) {
    throw std::invalid_argument(
        fmt::format("{} cannot go with {}, which has a scale of its own", option, name(format)));
  }
}

}  // namespace

Options block_tensor_options() {
  return {
      {"--shape", "ROWSxCOLUMNS",
       "Of the tensor, with any number of axes; without it, a flat file is one row"},
      {"--tensor-scale", "FILE",
       "A file or FILE:TENSOR with the t of nvfp4, or the scale of scaled"},
      {"--inverse-tensor-scale", "FILE", "The same with g, which is 1/t"},
  };
}

BlockFileJob read_block_file_job(const Arguments& arguments, BlockOperation operation,
                                 const BlockPaths& paths, Writes writes) {
  refuse_options(arguments,
                 {"--round", "--sat", "--profile", "--ctrl", "--random", "--flags", "--tininess",
                  "--notexact"},
                 "does not go with --block, whose format has all of its options");
  refuse_options(arguments, {"--offset", "--count", "--layout"},
                 "does not go with --block, whose files each hold one whole tensor");
  BlockFileJob job{{operation, parse_block_format(arguments.text("--block"))}, paths};
  BlockCell& cell = job.cell;
  if (cell.has_inputs()) cell.from = parse_format(arguments.text("--from"));
  if (cell.has_values()) {
    cell.to = cell.has_inputs() && !arguments.has("--to") ? cell.from
                                                          : parse_format(arguments.text("--to"));
  }
  if (arguments.has("--packed")) cell.packing = Packing::nibbles;

  if (paths.scales == kNoScalesFile) job.paths.scales.reset();
  std::vector<std::string> read;
  std::vector<std::string> written;
  const auto list = [&](const std::optional<std::string>& path, bool is_answer) {
    const bool is_written = writes == (is_answer ? Writes::answers : Writes::questions);
    if (path) (is_written ? written : read).push_back(*path);
  };
  list(paths.inputs, false);
  list(job.paths.scales, cell.has_inputs());
  list(paths.elements, cell.has_inputs());
  list(paths.values, true);
  const std::optional<std::string> scale_path = tensor_scale_path(arguments);
  if (scale_path) read.push_back(*scale_path);
  if (std::count(read.begin(), read.end(), kStandardStream) > 1)
    throw std::invalid_argument("only one of the files can be standard input");
  job.options.packed = arguments.has("--packed");
  job.options.form = read_form(arguments, read, written);
  job.options.values = read_values(arguments, read, job.options.form);
  job.options.shape = read_shape(arguments);
  require_separate_outputs(read, written);

  if (scale_path) {
    const bool is_inverse = arguments.has("--inverse-tensor-scale");
    require_takes_tensor_scale(cell.format, is_inverse,
                               writes == Writes::nothing || !cell.has_inputs());
    job.stored = {read_tensor_scale(*scale_path, job.options.form), is_inverse};
    if (!derives_tensor_scale(cell.format) || !cell.has_inputs())
      cell.format = job.stored->applied_to(cell.format);
  }
  require_exists(cell);
  if (paths.scales && !job.paths.scales && !has_given_scale(cell.format)) {
    throw std::invalid_argument(
        fmt::format("SCALES can be `none` only for a format with scale=VALUE, not for {}; a file "
                    "of that name is ./none",
                    name(cell.format)));
  }
  return job;
}

Report report_on_block_files(const Arguments& arguments, const std::vector<std::string>& paths,
                             const Policy& policy) {
  const bool has_from = arguments.has("--from");
  BlockOperation operation = BlockOperation::fake_quantize;
  BlockPaths files;
  if (paths.size() == 2 && has_from) {
    files = {.inputs = paths[0], .values = paths[1]};
  } else if (paths.size() == 3 && has_from && !arguments.has("--to")) {
    operation = BlockOperation::quantize;
    files = {paths[0], paths[1], paths[2]};
  } else if (paths.size() == 3 && !has_from && arguments.has("--to")) {
    operation = BlockOperation::dequantize;
    files = {std::nullopt, paths[0], paths[1], paths[2]};
  } else {
    throw std::invalid_argument(
        "with --block, give --from F and INPUTS SCALES ELEMENTS for a quantizer, --to F and SCALES "
        "ELEMENTS VALUES for a dequantizer, or --from F and INPUTS VALUES for fake quantization");
  }
  const BlockFileJob job = read_block_file_job(arguments, operation, files, Writes::nothing);
  const std::string name = paths.back() == kStandardStream ? "standard input" : paths.back();
  return report_on_files(name, policy, [&](Report& report) {
    judge_block_files(job.cell, job.paths, job.options, job.stored, report.policy, report.results);
  });
}

int generate_block_files(const Arguments& arguments, Level level, std::uint64_t seed) {
  refuse_options(arguments, {"--out", "--suite", "--product", "--start", "--max"},
                 "does not go with --block, for which gen writes one tensor");
  const bool quantizes = arguments.has("--from");
  if (quantizes == arguments.has("--to") || quantizes == arguments.has("EXPECTED") ||
      !arguments.has("INPUTS")) {
    throw std::invalid_argument(
        "with --block, give --from F and INPUTS for a quantizer, or --to F and SCALES ELEMENTS for "
        "a dequantizer; `quantize` and `dequantize` write what is expected");
  }
  if (quantizes) refuse_options(arguments, {"--packed"}, "is for elements, not for inputs");
  const std::string& first = arguments.text("INPUTS");
  const std::string last = arguments.text_or("EXPECTED", first);
  const BlockFileJob job = read_block_file_job(
      arguments, quantizes ? BlockOperation::quantize : BlockOperation::dequantize,
      quantizes ? BlockPaths{first} : BlockPaths{.scales = first, .elements = last},
      Writes::questions);
  const Shape shape = write_block_questions(job.cell, level, seed, job.paths, job.options);
  const BlockFormat& format = job.cell.format;
  const bool needs_shape = (format.rows > 1 || (format.rows == 1 && format.columns == 0)) &&
                           written_form_of(last, job.options.form) != Form::npy;
  fmt::print(stderr, "{}: {} of {}{}\n", name(job.cell), counted(shape[0], "row"),
             counted(shape[1], quantizes ? "input" : "element"),
             needs_shape ? fmt::format("; read them with --shape {}", fmt::join(shape, "x")) : "");
  return 0;
}

}  // namespace castcheck::cli
