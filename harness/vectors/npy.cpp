#include "harness/vectors/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostDimensions = 64;
constexpr std::uint64_t kMostNpyElements = std::uint64_t{1} << 56;

// NumPy's letter for the format's own type, or `u` where it has none.
char numpy_kind(Format format) {
  if (format == Format::f64 || format == Format::f32 || format == Format::f16) return 'f';
  if (format == Format::boolean) return 'b';
  return is_signed_integer(format) && fills_its_element(format) ? 'i' : 'u';
}

bool holds_codes(char kind, Format format) {
  if (kind == 'u' || kind == 'V' || kind == numpy_kind(format)) return true;
  // ml_dtypes saves e5m2 as `f1`, and PyTorch's users view bf16 as int16.
  if (kind == 'f') return format == Format::e5m2 || format == Format::tf32;
  return kind == 'i' &&
         (is_signed_integer(format) || (is_float(format) && numpy_kind(format) == 'u'));
}

// Reads the Python dictionary of a header.
struct HeaderParser {
  const ByteSource& source;
  std::string_view rest;
  std::uint64_t end_offset;

  [[noreturn]] void fail(const std::string& cause) const {
    throw file_error(source.name(), fmt::format("offset {}", end_offset - rest.size()), cause);
  }

  bool accept(std::string_view token) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!rest.starts_with(token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("the .npy header is malformed: expected `{}`", token));
  }

  std::string_view string() {
    const bool double_quoted = accept("\"");
    if (!double_quoted) expect("'");
    const std::string_view text = rest.substr(0, rest.find(double_quoted ? '"' : '\''));
    rest.remove_prefix(text.size());
    expect(double_quoted ? "\"" : "'");
    return text;
  }

  void read_shape(NpyHeader& header) {
    expect("(");
    while (!accept(")")) {
      std::uint64_t size = 0;
      const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (parsed.ec != std::errc()) fail("the .npy header is malformed: expected a size");
      if (header.shape.size() == kMostDimensions ||
          (size > 0 && header.count > kMostNpyElements / size)) {
        fail("the shape is over the limit of 64 dimensions and 2^56 elements");
      }
      rest.remove_prefix(parsed.ptr - rest.data());
      header.shape.push_back(size);
      header.count *= size;
      accept("L");  // as Python 2 wrote it
      if (!accept(",")) return expect(")");
    }
  }

  void read_type(NpyHeader& header, Format format) {
    if (accept("[")) fail("a structured array is not supported; save one plain array");
    const std::string_view descr = string();
    const std::string_view type = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const std::string size = std::to_string(element_size(format));
    const bool same_size = !type.empty() && type.substr(1) == size;
    if (!same_size || !holds_codes(type[0], format)) {
      fail(fmt::format(
          "dtype {} has the wrong {} for {}; name the format that the file holds, or save the "
          "{} codes as {}{}",
          in_quotes(descr), same_size ? "kind" : "element size", name(format), name(format),
          numpy_kind(format), size));
    }
    header.big_endian = descr.starts_with('>');
  }

  void read(NpyHeader& header, Format format) {
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !std::exchange(has_type, true)) {
        read_type(header, format);
      } else if (key == "shape" && !std::exchange(has_shape, true)) {
        read_shape(header);
      } else if (key == "fortran_order" && !std::exchange(has_order, true)) {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
      } else {
        fail("the .npy header has an unknown or repeated key " + in_quotes(key));
      }
      if (accept(",")) continue;
      expect("}");
      break;
    }
    if (!has_type || !has_order || !has_shape) {
      fail("the .npy header needs descr, fortran_order and shape");
    }
  }
};

}  // namespace

NpyHeader read_npy_header(ByteSource& source, Format format) {
  NpyHeader header;
  const auto fail = [&](std::uint64_t offset, const std::string& cause) {
    return file_error(source.name(), fmt::format("offset {}", offset), cause);
  };
  const auto take = [&](std::size_t size) {
    std::string bytes(size, '\0');
    const std::size_t got = source.read(bytes.data(), size);
    header.data_offset += got;
    if (header.data_offset == 0) throw fail(0, "the file is empty");
    if (got < size) throw fail(header.data_offset, "the file is cut inside its header");
    return bytes;
  };
  if (take(kNpyMagic.size()) != kNpyMagic) {
    throw fail(0, "this is not a .npy file; raw elements go in a .bin");
  }
  const std::string version = take(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw fail(kNpyMagic.size(), fmt::format(".npy version {}.{} is not one of 1.0, 2.0 and 3.0",
                                             version[0] & 0xFF, version[1] & 0xFF));
  }
  const std::size_t length_size = version[0] == 1 ? 2 : 4;
  const std::uint64_t length = load_element(take(length_size).data(), length_size, 0);
  if (length > kMostNpyHeaderBytes) {
    throw fail(kNpyMagic.size() + 2,
               fmt::format("a header of {} bytes is over the limit of {}", with_commas(length),
                           with_commas(kMostNpyHeaderBytes)));
  }
  const std::string text = take(length);
  HeaderParser{source, text, header.data_offset}.read(header, format);
  return header;
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string npy_header(Format format, const Shape& shape) {
  constexpr std::size_t kPrefixBytes = 10;
  constexpr std::size_t kAlignment = 128;
  const std::size_t size = element_size(format);
  std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                  size == 1 ? '|' : '<', numpy_kind(format), size, shape_text(shape));
  text.append(kAlignment - 1 - (kPrefixBytes + text.size()) % kAlignment, ' ');
  text += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xFF),
                                          static_cast<char>(text.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + text;
}

}  // namespace castcheck
