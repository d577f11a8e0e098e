// Vector files in memory, and what is read from them.
#pragma once

#include "harness/vectors/answers.h"

namespace castcheck::test {

struct MemoryFile {
  std::string name;
  std::string bytes;
};

// The last file holds the results.
inline std::vector<FileAnswer> answers_in(Format from, Format to,
                                          const std::vector<MemoryFile>& files,
                                          const DumpLayout& dump = {}) {
  Answers answers(from, to,
                  files.size() == 2 ? memory_source(files[0].name, files[0].bytes) : nullptr,
                  memory_source(files.back().name, files.back().bytes), dump);
  std::vector<FileAnswer> all;
  while (const std::optional<FileAnswer> answer = answers.next()) all.push_back(*answer);
  return all;
}

// Throws for a word with an unknown digit.
inline std::vector<Sample> samples_in(Format from, Format to, const std::vector<MemoryFile>& files,
                                      const DumpLayout& dump = {}) {
  std::vector<Sample> samples;
  for (const FileAnswer& answer : answers_in(from, to, files, dump)) {
    const std::string unknown = answer.unknown.result + answer.unknown.flags;
    if (!unknown.empty()) throw std::runtime_error("unknown: " + unknown);
    samples.push_back(answer);
  }
  return samples;
}

inline std::string complaint(Format from, Format to, const std::vector<MemoryFile>& files,
                             const DumpLayout& dump = {}) {
  try {
    samples_in(from, to, files, dump);
  } catch (const std::exception& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace castcheck::test
