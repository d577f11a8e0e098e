#include "harness/vectors/array_header.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

bool holds_codes(const ElementType& type, Format format) {
  const char kind = type.kind;
  if (type.size != element_size(format)) return false;
  if (type.format == format || kind == 'u' || kind == 'V' || kind == numpy_kind(format))
    return true;
  if (kind == 'f') return format == Format::tf32;
  // PyTorch's users view bf16 as int16.
  return kind == 'i' &&
         (is_signed_integer(format) || (is_float(format) && numpy_kind(format) == 'u'));
}

bool can_hold_values(const ElementType& type, Format format) {
  // The one type that is packed by itself is read only as codes.
  if (!type.format || type.format == format || type.format == Format::e2m1) return false;
  return is_float(*type.format) || !is_float(format);
}

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 10;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(kShown, names.size()); ++i)
    shown.push_back('\'' + printable(names[i], 200) + '\'');
  std::string text = fmt::to_string(fmt::join(shown, ", "));
  if (names.size() <= kShown) return text;
  return fmt::format("{} and {} more", text, with_commas(names.size() - kShown));
}

}  // namespace

bool ArrayHeader::add_dimension(std::uint64_t size) {
  constexpr std::size_t kMostDimensions = 64;
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 56;
  if (shape.size() == kMostDimensions || (size > 0 && count > kMostElements / size)) return false;
  shape.push_back(size);
  count *= size;
  return true;
}

char numpy_kind(Format format) {
  if (format == Format::f64 || format == Format::f32 || format == Format::f16) return 'f';
  if (format == Format::boolean) return 'b';
  return is_signed_integer(format) && fills_its_element(format) ? 'i' : 'u';
}

std::optional<std::string> adopt_type(const ElementType& type, const FileSpec& spec,
                                      ArrayHeader& header) {
  const Format format = spec.format();
  header.element_size = type.size;
  const bool is_packed = spec.packed && info(format).bits == 4 && type.size == 1 &&
                         (type.kind == 'u' || type.kind == 'i');
  if (spec.values && !is_packed && can_hold_values(type, format)) {
    header.values = type.format;
    return std::nullopt;
  }
  if (is_packed || holds_codes(type, format)) {
    if (is_packed) header.packing = ArrayPacking::pairs;
    return std::nullopt;
  }
  return fmt::format(
      "dtype {} has the wrong {} for {}; name the format that the file holds, or save the {} codes "
      "as {}{}{}",
      in_quotes(type.name), type.size == element_size(format) ? "kind" : "element size",
      name(format), name(format), numpy_kind(format), element_size(format),
      can_hold_values(type, format) ? "; if it holds their values, give --values" : "");
}

std::size_t choose_tensor(const ByteSource& file, const std::optional<std::string>& wanted,
                          const std::vector<std::string>& names) {
  const std::string path = tensor_path(file.name()).file;
  if (names.empty()) throw file_error(path, "", "it has no tensors");
  if (!wanted && names.size() == 1) return 0;
  if (!wanted) {
    throw file_error(path, "",
                     fmt::format("it has {}; name one as {}:NAME, from {}",
                                 counted(names.size(), "tensor"), path, some_names(names)));
  }
  const auto count = std::count(names.begin(), names.end(), *wanted);
  if (count == 1) return std::find(names.begin(), names.end(), *wanted) - names.begin();
  throw file_error(
      path, "",
      fmt::format("it has {} named '{}'; it has {}", count == 0 ? "no tensor" : "several tensors",
                  printable(*wanted, 200), some_names(names)));
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace castcheck
