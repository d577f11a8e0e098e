#include "harness/vectors/side_file.h"

#include <fmt/format.h>

#include "harness/vectors/hex_words.h"
#include "harness/vectors/writer.h"
#include "model/names.h"
#include "model/stochastic.h"

namespace castcheck {

void write_random_file(const std::string& path, std::optional<Form> form,
                       std::span<const std::uint32_t> randoms) {
  RowWriter writer(path, random_file_spec(form));
  writer.write({randoms.size(),
                to_bytes(Format::u32, std::vector<std::uint64_t>(randoms.begin(), randoms.end()))});
  writer.commit();
}

SideFile SideFile::of_randoms(const std::string& path, Round round) {
  return {path, {Format::u32, "R", fmt::format("an R of {}", name(round)), random_mask(round)}};
}

SideFile SideFile::of_flags(const std::string& path) {
  return {path, {Format::u8, "flags", "a set of flags", kTestFloatFlags}};
}

// A text file can name only the place of its last row.
SideFile::SideFile(const std::string& path, Kind kind)
    : kind_(std::move(kind)),
      source_(vector_source(path)),
      reader_(open_rows(*source_, {kind_.format, kind_.format})),
      block_(is_text(form_of(path)) ? 1 : kRowsPerBlock) {}

bool SideFile::has_more() {
  if (index_ < rows_.count) return true;
  index_ = 0;
  return reader_->read(rows_, block_);
}

std::uint32_t SideFile::next() {
  if (!has_more()) {
    throw file_error(source_->name(), reader_->place(taken_),
                     fmt::format("the file ends after {}, and each input needs its {}",
                                 counted(taken_, "element"), kind_.noun));
  }
  const std::uint64_t number =
      load_element(rows_.inputs.data(), element_size(kind_.format), index_++);
  if (number > kind_.largest) {
    throw file_error(source_->name(), reader_->place(taken_),
                     fmt::format("{:X} is not {}, which goes up to {:X} in hex", number,
                                 kind_.valid, kind_.largest));
  }
  ++taken_;
  return static_cast<std::uint32_t>(number);
}

void SideFile::require_end() {
  if (!has_more()) return;
  throw file_error(
      source_->name(), reader_->place(taken_),
      fmt::format("the file goes on after the {} of all {}", kind_.noun, counted(taken_, "input")));
}

}  // namespace castcheck
