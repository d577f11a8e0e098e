// The list of files in a ZIP archive. Debian 12's minizip misreads the sizes that large arrays
// have, and the other libraries would bring OpenSSL into the wheel.
#pragma once

#include <vector>

#include "harness/os/source.h"

namespace castcheck {

struct ZipEntry {
  std::string name;
  bool encrypted = false;
  std::uint64_t method = 0;
  std::uint64_t checksum = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::uint64_t header_offset = 0;
};

std::vector<ZipEntry> read_zip_directory(ByteSource& archive);

// Leaves the archive at the entry's stored bytes, which lie within it.
void seek_zip_data(ByteSource& archive, const ZipEntry& entry);

}  // namespace castcheck
