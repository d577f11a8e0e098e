// The journal of a campaign's finished work, from which it can resume.
#pragma once

#include <chrono>
#include <functional>

#include "harness/os/descriptor.h"
#include "reports/journal.h"

namespace castcheck {

class JournalFile {
 public:
  // Holds `folder`/journal.jsonl against other runs. With `resume`, gives its entries to `take`,
  // and throws if it belongs to other work. Without, an unfinished one is set aside, not lost.
  JournalFile(const std::string& folder, const JournalHeader& header, bool resume,
              const std::function<void(JournalEntry)>& take);

  void append(const std::string& line);
  const std::vector<std::string>& first_variants() const { return first_variants_; }

 private:
  using Clock = std::chrono::steady_clock;

  void open_locked();
  bool read_entries(const JournalHeader& header, const std::function<void(JournalEntry)>& take);
  bool holds_unfinished_work() const;

  std::string path_;
  std::vector<std::string> first_variants_;
  Descriptor file_;
  Clock::time_point last_sync_ = Clock::now();
};

}  // namespace castcheck
