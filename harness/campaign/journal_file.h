// The journal of a campaign's finished work, from which it can resume.
#pragma once

#include <functional>

#include "harness/os/log_file.h"
#include "reports/journal.h"

namespace castcheck {

class JournalFile {
 public:
  // Holds `folder`/journal.jsonl against other runs. With `resume`, gives its entries to `take`,
  // and throws if it belongs to other work. Without, an unfinished one is set aside, not lost.
  JournalFile(const std::string& folder, const JournalHeader& header, bool resume,
              const std::function<void(JournalEntry)>& take);

  void append(const std::string& line) { file_.append(line + '\n'); }
  const std::vector<std::string>& first_variants() const { return first_variants_; }

 private:
  bool read_entries(const JournalHeader& header, const std::function<void(JournalEntry)>& take);
  bool holds_unfinished_work() const;
  void set_aside(std::string_view why);

  LogFile file_;
  std::vector<std::string> first_variants_;
};

}  // namespace castcheck
