// A vector file, in any form, with one more number for each input: its R, or its result's flags.
#pragma once

#include <span>

#include "harness/vectors/rows.h"

namespace castcheck {

inline FileSpec random_file_spec(std::optional<Form> form = {}) {
  return {Format::u32, Format::u32, Content::inputs, false, form};
}

void write_random_file(const std::string& path, std::optional<Form> form,
                       std::span<const std::uint32_t> randoms);

// Its errors name the file and the place.
class SideFile {
 public:
  static SideFile of_randoms(const std::string& path, Round round);
  static SideFile of_flags(const std::string& path);

  // Throws if the file has ended, or if the element is too large.
  std::uint32_t next();
  // Throws if it has more elements than were taken.
  void require_end();

 private:
  struct Kind {
    Format format;
    std::string_view noun;
    std::string valid;  // "an R of sr-a:8"
    std::uint32_t largest;
  };

  SideFile(const std::string& path, Kind kind);
  bool has_more();

  Kind kind_;
  Source source_;
  std::unique_ptr<RowReader> reader_;
  std::size_t block_;
  Rows rows_;
  std::size_t index_ = 0;
  std::uint64_t taken_ = 0;
};

}  // namespace castcheck
