#include "harness/vectors/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "model/format.h"
#include "model/standard.h"
#include "model/text.h"

namespace castcheck {
namespace {

ElementType npy_type(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.size() != 2 || code[1] < '1' || code[1] > '8') return {descr};
  ElementType type{descr, code[0], static_cast<std::size_t>(code[1] - '0')};
  for (const FormatInfo& row : kStandardFormats) {
    const Format format = row.format;
    // ml_dtypes saves e5m2 as `f1`.
    const char kind = format == Format::e5m2 ? 'f' : numpy_kind(format);
    if ((kind == 'f' || kind == 'i') && kind == type.kind && element_size(format) == type.size)
      type.format = format;
  }
  return type;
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

  void read_shape(ArrayHeader& header) {
    expect("(");
    while (!accept(")")) {
      std::uint64_t size = 0;
      const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), size);
      if (parsed.ec != std::errc()) fail("the .npy header is malformed: expected a size");
      if (!header.add_dimension(size)) fail(kShapeLimits);
      rest.remove_prefix(parsed.ptr - rest.data());
      accept("L");  // as Python 2 wrote it
      if (!accept(",")) return expect(")");
    }
  }

  void read_type(ArrayHeader& header, const FileSpec& spec) {
    if (accept("[")) fail("a structured array is not supported; save one plain array");
    const std::string_view descr = string();
    if (const auto misfit = adopt_type(npy_type(descr), spec, header)) fail(*misfit);
    header.big_endian = descr.starts_with('>');
  }

  void read(ArrayHeader& header, const FileSpec& spec) {
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !std::exchange(has_type, true)) {
        read_type(header, spec);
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

ArrayHeader read_npy_header(ByteSource& source, const FileSpec& spec) {
  ArrayHeader header;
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
  HeaderParser{source, text, header.data_offset}.read(header, spec);
  return header;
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
