// What a target answered, streamed from its files.
#pragma once

#include "harness/vectors/rows.h"
#include "harness/vectors/side_file.h"
#include "reports/results.h"

namespace castcheck {

// Where the answers lie in a dump.
struct DumpLayout {
  bool packed = false;
  std::uint64_t offset = 0;            // elements of the results to skip
  std::optional<std::uint64_t> count;  // answers to take; whatever follows is padding
  std::optional<unsigned> layout;      // astype's interleaving
  std::optional<Form> form;            // of a file whose name does not tell
  bool values = false;                 // see FileSpec
};

// With an unknown word, `got` or `flags` is 0 and means nothing.
struct FileAnswer : Sample {
  UnknownWords unknown;
};

// Throws std::runtime_error, with the line or offset, for files that are empty, cut, malformed or
// of different lengths.
class Answers {
 public:
  // With no `inputs`, `results` is a text file that holds both.
  Answers(Format from, Format to, Source inputs, Source results, const DumpLayout& dump = {});
  ~Answers();

  // Gives each answer the next R of this file.
  void take_randoms(const std::string& path, Round round) {
    randoms_ = SideFile::of_randoms(path, round);
  }
  // And its flags.
  void take_flags(const std::string& path) { flags_ = SideFile::of_flags(path); }

  std::optional<FileAnswer> next();

  // Of the last answer: "line 7 of out.txt", "element 6 (offset 12) of out.bin".
  std::string place() const;

 private:
  class Cursor;

  void require_same_shapes() const;
  void require_both_ended(bool has_input, bool has_result);

  Format from_;
  DumpLayout dump_;
  std::unique_ptr<Cursor> inputs_;  // null for a single file
  std::unique_ptr<Cursor> results_;
  std::optional<SideFile> randoms_;
  std::optional<SideFile> flags_;
  std::uint64_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace castcheck
