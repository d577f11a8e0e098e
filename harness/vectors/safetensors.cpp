#include "harness/vectors/safetensors.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>

#include "model/text.h"

namespace castcheck {
namespace {

constexpr auto kTensorTypes = std::to_array<ElementType>({
    {"F64", 'f', 8, Format::f64},
    {"F32", 'f', 4, Format::f32},
    {"F16", 'f', 2, Format::f16},
    {"BF16", 0, 2, Format::bf16},
    {"F8_E5M2", 0, 1, Format::e5m2},
    {"F8_E4M3", 0, 1, Format::e4m3fn},
    {"F8_E5M2FNUZ", 0, 1, Format::e5m2fnuz},
    {"F8_E4M3FNUZ", 0, 1, Format::e4m3fnuz},
    {"F8_E8M0", 0, 1, Format::e8m0},
    {"F4", 0, 1, Format::e2m1},
    {"I8", 'i', 1, Format::i8},
    {"I16", 'i', 2, Format::i16},
    {"I32", 'i', 4, Format::i32},
    {"I64", 'i', 8, Format::i64},
    {"U8", 'u', 1},
    {"U16", 'u', 2},
    {"U32", 'u', 4},
    {"U64", 'u', 8},
    {"BOOL", 'b', 1},
});

struct TensorEntry {
  std::string name;
  std::string dtype;
  Shape shape;
  std::uint64_t begin = 0;  // from the header's end
  std::uint64_t end = 0;
};

std::optional<Shape> whole_numbers_at(const nlohmann::json& entry, const char* key) {
  const auto list = entry.find(key);
  const auto is_whole = [](const nlohmann::json& item) { return item.is_number_unsigned(); };
  if (list == entry.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_whole))
    return std::nullopt;
  return list->get<Shape>();
}

class SafetensorsFile {
 public:
  explicit SafetensorsFile(ByteSource& source) : source_(source) {
    const std::optional<std::uint64_t> size = source.size();
    if (!size) fail("a .safetensors file cannot be a pipe");
    read_entries(read_json(*size));
    require_filled(*size);
  }

  ArrayHeader header_of(const std::optional<std::string>& tensor, const FileSpec& spec) const {
    std::vector<std::string> names;
    for (const TensorEntry& entry : entries_) names.push_back(entry.name);
    const TensorEntry& entry = entries_[choose_tensor(source_, tensor, names)];
    const auto* const type =
        std::find_if(kTensorTypes.begin(), kTensorTypes.end(),
                     [&](const ElementType& known) { return known.name == entry.dtype; });
    if (type == kTensorTypes.end()) {
      fail(fmt::format("dtype {} is not read; save its codes as U8, one to a byte",
                       in_quotes(entry.dtype)));
    }
    ArrayHeader header{.data_offset = data_offset_ + entry.begin, .is_followed = true};
    for (const std::uint64_t size : entry.shape) {
      if (!header.add_dimension(size)) fail(kShapeLimits);
    }
    if (type->format == Format::e2m1) {
      if (header.count % 2 != 0) fail("an F4 tensor needs an even number of elements");
      header.packing = ArrayPacking::elements;
      header.count /= 2;
    }
    if (header.count * type->size != entry.end - entry.begin) {
      fail(fmt::format("the shape {} of {} needs {} bytes, and its offsets give it {}",
                       shape_text(entry.shape), entry.dtype, with_commas(header.count * type->size),
                       with_commas(entry.end - entry.begin)));
    }
    if (const auto misfit = adopt_type(*type, spec, header)) fail(*misfit);
    return header;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw file_error(source_.name(), "", cause);
  }

  nlohmann::json read_json(std::uint64_t file_size) {
    constexpr std::uint64_t kMostHeaderBytes = 16 << 20;
    std::uint64_t length = 0;
    char first = 0;
    if (file_size == 0) fail("the file is empty");
    if (source_.read(&length, sizeof length) < sizeof length || source_.read(&first, 1) == 0)
      fail("the file is cut inside its header");
    if (first != '{' || length == 0) fail("this is not a .safetensors file");
    if (length > file_size - sizeof length) {
      fail(fmt::format("the file is cut: its header claims {} of its {} bytes", with_commas(length),
                       with_commas(file_size)));
    }
    if (length > kMostHeaderBytes) fail("its header is over the limit of 16 MiB");
    std::string text(length, first);
    text.resize(1 + source_.read(text.data() + 1, length - 1));
    data_offset_ = sizeof length + length;
    nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
    if (!json.is_object()) fail("its header is not valid JSON");
    return json;
  }

  void read_entries(const nlohmann::json& json) {
    for (const auto& item : json.items()) {
      if (item.key() == "__metadata__") continue;
      const auto dtype = item.value().find("dtype");
      const std::optional<Shape> shape = whole_numbers_at(item.value(), "shape");
      const std::optional<Shape> offsets = whole_numbers_at(item.value(), "data_offsets");
      if (dtype == item.value().end() || !dtype->is_string() || !shape || !offsets ||
          offsets->size() != 2 || offsets->front() > offsets->back()) {
        fail(fmt::format("tensor {} needs a dtype, a shape and two ascending data_offsets",
                         in_quotes(item.key())));
      }
      entries_.push_back(
          {item.key(), dtype->get<std::string>(), *shape, offsets->front(), offsets->back()});
    }
  }

  void require_filled(std::uint64_t file_size) {
    std::stable_sort(entries_.begin(), entries_.end(), [](const auto& a, const auto& b) {
      return std::pair(a.begin, a.end) < std::pair(b.begin, b.end);
    });
    std::uint64_t filled = 0;
    for (const TensorEntry& entry : entries_) {
      if (entry.begin != filled) {
        fail(fmt::format("tensor {} {}", in_quotes(entry.name),
                         entry.begin < filled ? "overlaps another" : "has a gap before it"));
      }
      filled = entry.end;
    }
    const std::uint64_t present = file_size - data_offset_;
    if (filled == present) return;
    fail(fmt::format("{}: its tensors take {} bytes, and it has {} after its header",
                     filled > present ? "the file is cut" : "the file is too long",
                     with_commas(filled), with_commas(present)));
  }

  ByteSource& source_;
  std::uint64_t data_offset_ = 0;
  std::vector<TensorEntry> entries_;
};

}  // namespace

ArrayHeader read_safetensors_header(ByteSource& source, const std::optional<std::string>& tensor,
                                    const FileSpec& spec) {
  ArrayHeader header = SafetensorsFile(source).header_of(tensor, spec);
  source.seek(header.data_offset);
  return header;
}

}  // namespace castcheck
