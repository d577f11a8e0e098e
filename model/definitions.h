// Lets properties and fuzzers go through more formats and profiles than one process can number.
#pragma once

#include <cstddef>

namespace castcheck {

// What is defined while one of these lives is forgotten at its end, and the numbers are used again.
// So nothing may keep such a number for longer: a cache takes stable_key() instead.
class TemporaryFormats {
 public:
  TemporaryFormats();
  TemporaryFormats(const TemporaryFormats&) = delete;
  ~TemporaryFormats();

 private:
  std::size_t kept_;
};

class TemporaryProfiles {
 public:
  TemporaryProfiles();
  TemporaryProfiles(const TemporaryProfiles&) = delete;
  ~TemporaryProfiles();

 private:
  std::size_t kept_;
};

struct TemporaryDefinitions {
  TemporaryFormats formats;
  TemporaryProfiles profiles;
};

}  // namespace castcheck
