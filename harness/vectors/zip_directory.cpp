#include "harness/vectors/zip_directory.h"

#include <algorithm>
#include <cstring>

namespace castcheck {
namespace {

// Little-endian fields, taken in turn.
class ZipRecord {
 public:
  ZipRecord(const ByteSource& archive, std::string_view bytes) : archive_(archive), rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string_view bytes(std::size_t size) {
    require(size <= rest_.size());
    rest_.remove_prefix(size);
    return {rest_.data() - size, size};
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes(size).data(), size);
    return value;
  }

  void expect(std::string_view mark) { require(bytes(mark.size()) == mark); }

  void require(bool holds) const {
    if (!holds) throw file_error(archive_.name(), "", "the archive's list of files is damaged");
  }

 private:
  const ByteSource& archive_;
  std::string_view rest_;
};

// Fewer at the archive's end.
std::string bytes_at(ByteSource& archive, std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t end = archive.size().value_or(0);
  std::string bytes(std::min(size, end - std::min(offset, end)), '\0');
  archive.seek(std::min(offset, end));
  bytes.resize(archive.read(bytes.data(), bytes.size()));
  return bytes;
}

std::string directory_of(ByteSource& archive) {
  constexpr std::uint64_t kLocatorBytes = 20;
  constexpr std::uint64_t kMostEndBytes = kLocatorBytes + 22 + 0xFFFF;  // with a comment
  constexpr std::uint64_t kMostDirectoryBytes = 16 << 20;
  const auto error = [&](const char* cause) { return file_error(archive.name(), "", cause); };
  const std::optional<std::uint64_t> file_size = archive.size();
  if (!file_size) throw error("a .npz file cannot be a pipe");
  if (*file_size == 0) throw error("the file is empty");
  const std::string tail =
      bytes_at(archive, *file_size - std::min(*file_size, kMostEndBytes), kMostEndBytes);
  const std::size_t end = tail.rfind("PK\5\6");
  if (end == tail.npos) throw error("this is not a .npz file, or it is cut");

  const bool is_zip64 = end >= kLocatorBytes && tail.compare(end - kLocatorBytes, 4, "PK\6\7") == 0;
  std::string last = tail.substr(end);
  if (is_zip64) {
    ZipRecord locator(archive, std::string_view(tail).substr(end - kLocatorBytes + 8));
    last = bytes_at(archive, locator.number(8), 56);
  }
  ZipRecord record(archive, last);
  record.expect(is_zip64 ? "PK\6\6" : "PK\5\6");
  record.bytes(is_zip64 ? 36 : 8);  // disks, and counts of entries
  const std::uint64_t size = record.number(is_zip64 ? 8 : 4);
  const std::uint64_t offset = record.number(is_zip64 ? 8 : 4);
  record.require(offset <= *file_size && size <= *file_size - offset);
  if (size > kMostDirectoryBytes) throw error("its list of files is over the limit of 16 MiB");
  return bytes_at(archive, offset, size);
}

// A field that is all ones has its value among the extra ones.
void read_wide_fields(const ByteSource& archive, std::string_view extras, ZipEntry& entry) {
  for (ZipRecord record(archive, extras); !record.empty();) {
    const std::uint64_t kind = record.number(2);
    ZipRecord content(archive, record.bytes(record.number(2)));
    if (kind != 1) continue;
    for (std::uint64_t* field : {&entry.size, &entry.stored_size, &entry.header_offset}) {
      if (*field == 0xFFFFFFFF) *field = content.number(8);
    }
  }
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(ByteSource& archive) {
  const std::string directory = directory_of(archive);
  std::vector<ZipEntry> entries;
  for (ZipRecord record(archive, directory); !record.empty();) {
    ZipEntry& entry = entries.emplace_back();
    record.expect("PK\1\2");
    record.bytes(4);  // versions
    entry.encrypted = (record.number(2) & 1) != 0;
    entry.method = record.number(2);
    record.bytes(4);  // time and date
    entry.checksum = record.number(4);
    entry.stored_size = record.number(4);
    entry.size = record.number(4);
    const std::size_t name_size = record.number(2);
    const std::size_t extras_size = record.number(2);
    const std::size_t comment_size = record.number(2);
    record.bytes(8);  // disk and attributes
    entry.header_offset = record.number(4);
    entry.name = record.bytes(name_size);
    read_wide_fields(archive, record.bytes(extras_size), entry);
    record.bytes(comment_size);
  }
  return entries;
}

void seek_zip_data(ByteSource& archive, const ZipEntry& entry) {
  constexpr std::size_t kFixedBytes = 30;
  const std::string header =
      bytes_at(archive, entry.header_offset, kFixedBytes + entry.name.size());
  ZipRecord record(archive, header);
  record.expect("PK\3\4");
  record.bytes(22);  // what the directory says too
  const std::size_t name_size = record.number(2);
  const std::uint64_t start = entry.header_offset + kFixedBytes + name_size + record.number(2);
  const std::uint64_t end = archive.size().value_or(0);
  record.require(record.bytes(name_size) == entry.name && start <= end &&
                 entry.stored_size <= end - start);
  archive.seek(start);
}

}  // namespace castcheck
