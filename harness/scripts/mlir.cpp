#include "harness/scripts/mlir.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/scripts/mlir_tokens.h"
#include "model/device_names.h"
#include "model/names.h"

namespace castcheck {
namespace {

Format parse_element_type(std::string_view text) {
  using enum Format;
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, Format>>({
      {"f64", f64},
      {"f32", f32},
      {"f16", f16},
      {"bf16", bf16},
      {"f8E5M2", e5m2},
      {"f8E4M3FN", e4m3fn},
      {"f8E5M2FNUZ", e5m2fnuz},
      {"f8E4M3FNUZ", e4m3fnuz},
      {"f8E8M0FNU", e8m0},
      {"f6E3M2FN", e3m2},
      {"f6E2M3FN", e2m3},
      {"f4E2M1FN", e2m1},
      {"i1", boolean},
  });
  for (const auto& [spelling, format] : kTypes) {
    if (text == spelling) return format;
  }
  for (const std::string bits : {"4", "8", "16", "32", "64"}) {
    if (text == "i" + bits || text == "si" + bits || text == "ui" + bits) return parse_format(text);
  }
  throw std::invalid_argument(in_quotes(text) + " is no element type of the device");
}

// "4x?xf32"
Tensor parse_shaped_type(std::string_view text) {
  Tensor type;
  if (text.starts_with('*')) throw std::invalid_argument("its type has no rank");
  while (text.find_first_of("?0123456789") == 0) {
    const std::string_view size = text.substr(0, text.find('x'));
    const auto number = whole_number<std::int64_t>(size);
    if (size.size() == text.size() || (size != "?" && !number))
      throw std::invalid_argument(in_quotes(size) + " is not a size followed by x");
    type.shape.push_back(number ? static_cast<std::size_t>(*number) : kUnknownSize);
    text.remove_prefix(size.size() + 1);
  }
  type.format = parse_element_type(text);
  return type;
}

class IrCastReader {
 public:
  IrCastReader(IrTokens& tokens, IrCast& found) : tokens_(tokens), found_(found) {}

  void read_custom_form() {
    if (accept("{")) read_dictionary();
    expect("ins");
    cast().source = operand();
    expect("outs");
    set_destination(operand());
    if (accept("temp_buffer")) {
      expect("(");
      skip_to(")");
      expect(")");
    }
    for (const char* const key : {"round_mode", "cast", "broadcast", "transpose"}) {
      if (accept(key)) read_attribute(key);
    }
    if (accept("->")) found_.result_type = type();
    require_end();
  }

  // As the compiler prints an operation that its verifier has refused.
  void read_generic_form() {
    expect("(");
    skip_to(")");
    expect(")");
    if (accept("<")) {
      expect("{");
      read_dictionary();
      expect(">");
    }
    if (accept("{")) read_dictionary();
    expect(":");
    expect("(");
    cast().source = type();
    expect(",");
    set_destination(type());
    skip_to(")");
    expect(")");
    expect("->");
    const bool in_brackets = accept("(");
    if (!in_brackets || tokens_.peek() != ")") found_.result_type = type();
    if (in_brackets) expect(")");
  }

 private:
  Vcast& cast() { return found_.cast; }

  void set_destination(const Tensor& destination) {
    cast().to = destination.format;
    cast().shape = destination.shape;
  }

  std::invalid_argument unexpected(std::string_view wanted) {
    const std::string_view token = tokens_.peek();
    if (token.empty()) return std::invalid_argument(fmt::format("it ends before {}", wanted));
    const bool is_below = tokens_.line() != found_.line;
    return std::invalid_argument(
        fmt::format("expected {}, found {}{}", wanted, in_quotes(token),
                    is_below ? fmt::format(" on line {}", tokens_.line()) : ""));
  }

  bool accept(std::string_view token) { return tokens_.peek() == token && !tokens_.take().empty(); }

  void expect(std::string_view token) {
    if (!accept(token)) throw unexpected(in_quotes(token));
  }

  std::string word(std::string_view what) {
    if (tokens_.peek().find_first_not_of("()<>[]{},:=") != 0) throw unexpected(what);
    return tokens_.take();
  }

  // Up to one of these marks, outside any brackets that open on the way.
  void skip_to(std::string_view marks) {
    constexpr std::string_view kOpeners = "(<[{";
    constexpr std::string_view kClosers = ")>]}";
    std::string due;
    while (true) {
      const std::string_view token = tokens_.peek();
      const char mark = token.size() == 1 ? token[0] : ' ';
      if (due.empty() && marks.find(mark) != std::string_view::npos) return;
      const bool closes = kClosers.find(mark) != std::string_view::npos;
      if (token.empty() || (closes && !due.ends_with(mark)))
        throw unexpected(in_quotes(std::string(1, due.empty() ? marks.back() : due.back())));
      if (closes) due.pop_back();
      if (const std::size_t kind = kOpeners.find(mark); kind != std::string_view::npos)
        due += kClosers[kind];
      tokens_.take();
    }
  }

  Tensor operand() {
    expect("(");
    if (!tokens_.peek().starts_with('%')) throw unexpected("a value, such as %0");
    tokens_.take();
    expect(":");
    Tensor operand_type = type();
    expect(")");
    return operand_type;
  }

  Tensor type() {
    if (!accept("tensor") && !accept("memref")) throw unexpected("tensor<...> or memref<...>");
    expect("<");
    std::string text = word("a shape");
    while (text.ends_with('x') || tokens_.peek().starts_with('x')) text += word("an element type");
    Tensor shaped = parse_shaped_type(text);
    if (accept(",")) skip_to(">");
    expect(">");
    return shaped;
  }

  void read_dictionary() {
    if (accept("}")) return;
    do {
      std::string key = word("an attribute's name");
      if (key.starts_with('"')) key = key.substr(1, key.size() - 2);
      if (!read_attribute(key) && accept("=")) skip_to(",}");
    } while (accept(","));
    expect("}");
  }

  // False for one that does not bear on the cast.
  bool read_attribute(const std::string& key) {
    constexpr std::array<std::string_view, 6> kKeys = {
        "round_mode", "cast", "broadcast", "transpose", "enable_saturate", "hivm.unsigned_mode"};
    if (std::count(kKeys.begin(), kKeys.end(), key) == 0) return false;
    if (!seen_.insert(key).second) throw std::invalid_argument(key + " is given twice");
    expect("=");
    if (key == "round_mode") {
      cast().round = choice("round_mode", DeviceRound::truncwithoverflow);
    } else if (key == "cast") {
      cast().cast = choice("cast", CastKind::bitcast);
    } else if (key == "hivm.unsigned_mode") {
      cast().unsigned_mode = choice("unsigned_mode", UnsignedMode::ui2ui);
    } else if (key == "enable_saturate") {
      cast().saturate = accept("true");
      if (!*cast().saturate && !accept("false")) throw unexpected("true or false");
    } else {
      (key == "broadcast" ? cast().broadcast : cast().transpose) = dimensions();
    }
    return true;
  }

  // "<odd>" or "#hivm.round_mode<odd>"
  template <class Enum>
  Enum choice(const std::string& attribute, Enum last) {
    std::vector<std::string_view> names;
    for (int i = 0; i <= static_cast<int>(last); ++i) names.push_back(name(static_cast<Enum>(i)));
    accept("#hivm." + attribute);
    expect("<");
    const std::size_t chosen = parse_choice(attribute, word("a name"), names);
    expect(">");
    return static_cast<Enum>(chosen);
  }

  // "[1, 0]" or "array<i64: 1, 0>"
  std::vector<std::size_t> dimensions() {
    const bool is_array = accept("array");
    expect(is_array ? "<" : "[");
    if (is_array) expect("i64");
    std::vector<std::size_t> listed;
    if (is_array ? accept(":") : tokens_.peek() != "]") {
      do {
        const bool is_negative = accept("-");
        const auto dimension = whole_number<std::size_t>(tokens_.peek());
        if (!dimension) throw unexpected("a dimension");
        tokens_.take();
        listed.push_back(is_negative && *dimension != 0 ? kUnknownSize : *dimension);
      } while (accept(","));
    }
    expect(is_array ? ">" : "]");
    return listed;
  }

  // Every clause is optional, so a misspelt or misplaced one must not pass for the next operation.
  void require_end() {
    const std::string_view token = tokens_.peek();
    if (token.empty() || token == "}" || token == "loc" || token == "return" ||
        token.starts_with('%'))
      return;
    const char behind = tokens_.peek_behind();
    const bool is_alias = token.find_first_of("#!") == 0 && behind == '=';
    const bool is_operation =
        behind != '=' && !token.starts_with('#') && token.find('.') != std::string_view::npos;
    const bool is_clause = token == "temp_buffer" || token == "{" || behind == '=' || behind == '<';
    if (is_operation ||
        (tokens_.line() != tokens_.taken_line() && (is_alias || token == "=" || !is_clause)))
      return;
    throw unexpected("temp_buffer, round_mode, cast, broadcast, transpose or ->, in that order");
  }

  IrTokens& tokens_;
  IrCast& found_;
  std::set<std::string> seen_;
};

}  // namespace

void for_each_ir_cast(ByteSource& source, const std::function<void(const IrCast&)>& visit) {
  IrTokens tokens(source);
  while (const std::optional<std::string> spelling = tokens.next_cast()) {
    IrCast found{tokens.line()};
    try {
      IrCastReader reader(tokens, found);
      spelling->starts_with('"') ? reader.read_generic_form() : reader.read_custom_form();
    } catch (const std::invalid_argument& error) {
      found.unreadable = error.what();
    }
    visit(found);
  }
}

}  // namespace castcheck
