#include "harness/checks/files/block_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/text/values.h"
#include "harness/vectors/array_header.h"
#include "model/names.h"
#include "model/text.h"

namespace castcheck {
namespace {

bool may_take_two_passes(const BlockFormat& format) {
  return derives_tensor_scale(format) ||
         (!has_given_scale(format) && (format.rows != 1 || format.columns == 0));
}

// The number of elements under each axis.
std::set<std::uint64_t> strides_of(const Shape& shape) {
  std::set<std::uint64_t> strides = {1};
  for (std::size_t axis = shape.size(); axis-- > 0;)
    strides.insert(*strides.rbegin() * shape[axis]);
  return strides;
}

// Whether one has only split or joined the other's axes, so that neither is transposed.
bool are_in_one_order(const Shape& a, const Shape& b) {
  const std::set<std::uint64_t> of_a = strides_of(a);
  const std::set<std::uint64_t> of_b = strides_of(b);
  return std::includes(of_a.begin(), of_a.end(), of_b.begin(), of_b.end()) ||
         std::includes(of_b.begin(), of_b.end(), of_a.begin(), of_a.end());
}

std::string extent_text(const CodeFile& file, std::string_view noun) {
  std::string text = counted(file.count(), noun);
  if (file.is_packed()) text += " once unpacked";
  return file.shape() ? text + ", in the shape " + shape_text(*file.shape()) : text;
}

// The tensor that the files must be of.
struct WantedTensor {
  const BlockFormat& format;
  Shape shape;
  std::string origin;  // "'x.npy'" or "--shape"
  bool is_flat = false;

  void require_elements(const CodeFile& file, std::string_view noun, bool may_be_reshaped) const {
    const std::uint64_t count = element_count(shape);
    const auto in_order = [&](const Shape& own) {
      const bool has_a_block_to_a_row = format.rows == 1 && !own.empty() &&
                                        own.back() == format.columns &&
                                        tensor_shape(shape).columns % format.columns == 0;
      return may_be_reshaped || own.size() == 1 || has_a_block_to_a_row ||
             are_in_one_order(own, shape);
    };
    if (file.has_count(count) && (!file.shape() || in_order(*file.shape()))) return;
    const bool looks_packed = info(file.format()).bits == 4 && file.count() == (count + 1) / 2;
    const bool looks_unpacked = file.is_packed() && file.count() == 2 * count;
    throw file_error(
        file.name(), "",
        fmt::format("it has {}, but {} has {} in the shape {}{}", extent_text(file, noun), origin,
                    with_commas(count), shape_text(shape),
                    looks_packed     ? "; a file with two to a byte needs --packed"
                    : looks_unpacked ? "; a file with one to a byte is read without --packed"
                                     : ""));
  }

  void require_scales(const CodeFile& file) const {
    const Shape wanted = shape_of_scales(format, shape);
    const std::uint64_t count = element_count(wanted);
    if (file.count() == count && (!file.shape() || are_in_one_order(*file.shape(), wanted))) return;
    throw file_error(
        file.name(), "",
        fmt::format("it has {}, but {} needs {} in the shape {} for the shape {} of {}{}",
                    extent_text(file, "scale"), name(format), with_commas(count),
                    shape_text(wanted), shape_text(shape), origin,
                    is_flat ? "; a flat file is one row, unless --shape says otherwise" : ""));
  }
};

std::uint32_t only_code_of(CodeFile& file) {
  Bytes code;
  file.read(1, code);
  file.require_end();
  return static_cast<std::uint32_t>(load_element(code.data(), code.size(), 0));
}

// Elements of (rows, blocks, 32) beside scales of (rows, blocks) are rows of whole blocks.
void join_blocks_into_rows(const BlockFormat& format, const CodeFile& scales, Shape& shape) {
  if (shape.size() < 3 || format.rows != 1 || shape.back() != format.columns ||
      scales.shape() != Shape(shape.begin(), shape.end() - 1))
    return;
  shape.pop_back();
  shape.back() *= format.columns;
}

}  // namespace

FileSpec block_file_spec(const BlockCell& cell, BlockPart part, const BlockFileOptions& options) {
  FileSpec spec{.from = cell.from,
                .to = cell.to,
                .content = Content::results,
                .form = options.form,
                .values = options.values,
                .lone_column = "value"};
  if (part == BlockPart::inputs) {
    spec.to = cell.from;
    spec.content = Content::inputs;
  } else if (part == BlockPart::scales) {
    spec.to = scale_format(cell.format);
    // Checkpoints keep scales in whatever float type holds them.
    spec.values = is_float(spec.to);
    spec.lone_column = "scale";
  } else if (part == BlockPart::elements) {
    spec.to = cell.format.element;
    spec.packed = options.packed;
    spec.lone_column = "element";
  }
  return spec;
}

TensorShape tensor_shape(const Shape& shape) {
  if (shape.size() < 2) return {element_count(shape)};
  return {shape.back(), shape[shape.size() - 2], element_count({shape.begin(), shape.end() - 2})};
}

Shape shape_of_scales(const BlockFormat& format, Shape shape) {
  if (format.rows == 0) return {};
  const TensorShape scales = scale_shape(format, tensor_shape(shape));
  if (!shape.empty()) shape.back() = scales.columns;
  if (shape.size() > 1) shape[shape.size() - 2] = scales.rows;
  return shape;
}

std::uint32_t read_tensor_scale(const std::string& path, std::optional<Form> form) {
  const BlockCell of_f32_scales{.format = {.family = BlockFamily::scaled}};
  CodeFile file(path, block_file_spec(of_f32_scales, BlockPart::scales, {.form = form}));
  if (file.count() != 1) {
    throw file_error(file.name(), "",
                     "a tensor scale is one number, but it has " + extent_text(file, "element"));
  }
  const std::uint32_t code = only_code_of(file);
  constexpr std::uint32_t kInfinity = 0x7F800000;
  if (code != 0 && code < kInfinity) return code;
  throw file_error(
      file.name(), "",
      "a tensor scale is positive and finite, but it has " + value_text(Format::f32, code));
}

BlockFiles::BlockFiles(const BlockCell& cell, const BlockPaths& paths,
                       const BlockFileOptions& options) {
  const BlockFormat& format = cell.format;
  const auto spec = [&](BlockPart part) { return block_file_spec(cell, part, options); };
  const auto declared = options.shape ? std::optional(element_count(*options.shape)) : std::nullopt;
  if (paths.inputs)
    inputs.emplace(*paths.inputs, spec(BlockPart::inputs), !may_take_two_passes(format), declared);
  if (paths.scales) scales.emplace(*paths.scales, spec(BlockPart::scales));
  if (paths.elements) {
    if (options.packed && is_text(form_of(*paths.elements, options.form)))
      throw file_error(*paths.elements, "", "text is never packed; leave out --packed");
    elements.emplace(*paths.elements, spec(BlockPart::elements), true, declared);
  }
  if (paths.values) values.emplace(*paths.values, spec(BlockPart::values), true, declared);

  // The first that has a shape gives it. A packed file knows its length least well.
  const CodeFile* first = nullptr;
  const CodeFile* leading = nullptr;
  for (const std::optional<CodeFile>* file : {&inputs, &values, &elements}) {
    if (*file && first == nullptr) first = &**file;
    if (*file && leading == nullptr && (*file)->shape() && (*file)->count() == first->count())
      leading = &**file;
  }
  if (first == nullptr) throw std::invalid_argument("there is no file of inputs or elements");
  if (leading == nullptr) leading = first;
  shape = options.shape.value_or(leading->shape().value_or(Shape{leading->count()}));
  if (!options.shape && scales && elements && leading == &*elements)
    join_blocks_into_rows(format, *scales, shape);

  const WantedTensor wanted{format, shape, options.shape ? "--shape" : "'" + leading->name() + "'",
                            !options.shape && !leading->shape()};
  const bool is_reshaped = options.shape.has_value();
  if (inputs) wanted.require_elements(*inputs, "input", is_reshaped);
  if (values) wanted.require_elements(*values, "value", is_reshaped && !inputs);
  if (elements) wanted.require_elements(*elements, "element", is_reshaped && !inputs && !values);
  if (!scales) return;

  const bool stands_for_all = has_given_scale(format) && scales->count() == 1 &&
                              element_count(shape_of_scales(format, shape)) > 1;
  if (stands_for_all) {
    require_given_scale(*scales, format, only_code_of(*scales));
    scales.reset();
  } else {
    wanted.require_scales(*scales);
  }
}

void BlockFiles::require_end() {
  for (std::optional<CodeFile>* file : {&inputs, &scales, &elements, &values}) {
    if (*file) (*file)->require_end();
  }
}

}  // namespace castcheck
