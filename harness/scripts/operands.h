// The operands of a script's lines: written out, read from a vector file, or named earlier.
#pragma once

#include <map>

#include "harness/scripts/pypto.h"
#include "harness/scripts/script.h"
#include "harness/scripts/values.h"

namespace castcheck {

// A letter or _, and then digits too.
bool is_identifier(std::string_view word);

struct NamedValue {
  Tensor tensor;
  std::optional<RegisterMask> mask;  // in place of a tensor
  std::string why_absent;            // if the line gave nothing
  std::size_t open_line = 0;         // of an open result that it rests on, and that nobody observed
};

class Operands {
 public:
  explicit Operands(ListReader read_list) : read_list_(std::move(read_list)) {}

  void define(std::string_view name, NamedValue value);
  // Null for a word that is no name.
  const NamedValue* find(std::string_view word) const;

  // A list in brackets, one value, @FILE or a name. A text file may have columns for `from` and
  // `to`; `column` says which is wanted.
  Tensor list(Format from, Format to, Column column, std::string_view word);
  Tensor list(Format format, std::string_view word) {
    return list(format, format, Column::inputs, word);
  }
  // A value, or the name of one.
  std::uint64_t element(Format format, std::string_view word);
  // What a name holds, if the word is one: a single truth value or unsigned integer.
  std::optional<std::uint64_t> named_number(std::string_view word);

  ValueReader& values() { return values_; }

  // The `open_line` of a name that was used since the last call; else 0.
  std::size_t take_open_line();

 private:
  const Tensor& use(std::string_view word, const NamedValue& named);
  Tensor from_file(Format from, Format to, Column column, std::string_view word);

  ListReader read_list_;
  ValueReader values_{kMostScriptElements};
  std::map<std::string, NamedValue, std::less<>> names_;
  std::size_t open_line_ = 0;
};

}  // namespace castcheck
