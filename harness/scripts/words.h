// One side of a script line's arrow, split into words, [lists] and key=value attributes.
// Everything here throws std::invalid_argument, and views the text that it was given.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace castcheck {

class ScriptWords {
 public:
  explicit ScriptWords(std::string_view text);

  bool empty() const { return words_.empty() && attributes_.empty(); }

  // The next word or list. `what` names it if it is missing.
  std::string_view next(std::string_view what);
  std::optional<std::string_view> next_if_any();
  std::optional<std::string_view> peek() const;
  std::optional<std::string_view> attribute(std::string_view key);

  // Refuses whatever nothing asked for.
  void finish() const;

 private:
  std::vector<std::string_view> words_;
  std::size_t taken_ = 0;
  std::vector<std::pair<std::string, std::string_view>> attributes_;
  std::vector<std::string_view> asked_;
};

// The items of a list; anything else is its own one item.
void for_each_item(std::string_view list, const std::function<void(std::string_view)>& visit);

}  // namespace castcheck
