#include "harness/targets/plugin/plugin.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/targets/buffers.h"
#include "harness/targets/declared.h"
#include "harness/targets/guard.h"
#include "harness/targets/plugin/load.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

std::uint64_t* unwritten_codes(GuardedBuffer& buffer, std::size_t count) {
  buffer.place(0, count * sizeof(std::uint64_t), count);
  return static_cast<std::uint64_t*>(std::memset(buffer.data, 0xA5, buffer.size));
}

void drop_sign_extension(Format format, void* words, std::size_t size, std::size_t count) {
  if (!is_signed_integer(format) || info(format).bits == 8 * static_cast<int>(size)) return;
  for (std::size_t i = 0; i < count; ++i)
    store_element(words, size, i,
                  without_sign_extension(format, size, load_element(words, size, i)));
}

std::string reply_message(const castcheck_reply& reply) {
  return {reply.message, ::strnlen(reply.message, sizeof reply.message)};
}

TargetFailure error_return(int status, const std::string& message = "") {
  return {Fault::bad_reply, fmt::format("returned error {}{}", status,
                                        message.empty() ? "" : ": " + in_quotes(message))};
}

class PluginTarget : public Target {
 public:
  explicit PluginTarget(LoadedPlugin plugin) : plugin_(std::move(plugin)) {}

  std::string name() const override { return plugin_.name; }

  Support support(const Conversion& cell) const override {
    const auto* const declared = declaration_for(plugin_.cells, cell);
    return declared == nullptr ? Support{} : declared->second.support;
  }

  std::vector<Conversion> named_cells() const override {
    return cells_beyond_standard(plugin_.cells);
  }

  void convert(const Call& call) override {
    convert_by(call, [&](castcheck_convert_fn function, const castcheck_call& raw) {
      set_host_mode(call.host);
      return function(&raw);
    });
  }

  void convert_singly(const Call& call) override {
    const std::size_t input_size = element_size(call.cell.from);
    const std::size_t output_size = element_size(call.cell.to);
    std::fill_n(call.flags, call.count, 0);
    convert_by(call, [&](castcheck_convert_fn function, castcheck_call raw) {
      const FloatEnvironmentMark on_entry;
      raw.count = 1;
      raw.element_flags = nullptr;
      int status = CASTCHECK_OK;
      for (std::size_t i = 0; i < call.count && status == CASTCHECK_OK; ++i) {
        raw.input = static_cast<const std::uint8_t*>(call.input) + i * input_size;
        raw.output = static_cast<std::uint8_t*>(call.output) + i * output_size;
        raw.accumulated_flags = call.flags + i;
        if (call.random != nullptr) raw.random = call.random + i;
        status = function(&raw);
        on_entry.restore();
      }
      return status;
    });
  }

  std::vector<BlockCell> block_cells() const override { return plugin_.blocks.cells(); }

  void convert_blocks(const BlockCall& call) override {
    // A NaN that no arithmetic gives, to tell whether the plug-in stored anything.
    constexpr std::uint32_t kUnsaid = 0xFFE5A5A5;
    const OfferedBlocks& offer = plugin_.blocks.offer_for(call.cell);
    auto tensor_scale = std::bit_cast<float>(kUnsaid);
    const castcheck_block_call raw{
        offer.context,      call.shape.rows,
        call.shape.columns, call.input,
        call.scales,        call.elements,
        call.values,        call.tensor_scale != nullptr ? &tensor_scale : nullptr};
    allow_time(patience_.begin(call));
    const int status = enter([&] { return offer.convert(&raw); });
    patience_.finish();
    if (status != CASTCHECK_OK) throw error_return(status);
    const auto said = std::bit_cast<std::uint32_t>(tensor_scale);
    if (call.tensor_scale != nullptr && said != kUnsaid) *call.tensor_scale = said;
  }

  bool start_device(const DeviceSetup& setup, std::size_t /*variant*/) override {
    const bool by_reset =
        setup.start == Start::reset && plugin_.operations[CASTCHECK_RESET].execute != nullptr;
    castcheck_step step{.operation = by_reset ? CASTCHECK_RESET : CASTCHECK_START,
                        .product = static_cast<int>(setup.product),
                        .cores = setup.cores,
                        .start = static_cast<int>(setup.start)};
    castcheck_reply reply{};
    return operate(step, reply) == CASTCHECK_OK;
  }

  std::optional<Outcome> execute(const Step& step) override {
    PluginStep encoded(step);
    castcheck_step& raw = encoded.raw;
    if (plugin_.operations[raw.operation].execute == nullptr || has_nameless_type(step.operation))
      return std::nullopt;
    const bool has_addr = raw.operation == CASTCHECK_CLEAR_FLOAT_STATUS ||
                          raw.operation == CASTCHECK_GET_FLOAT_STATUS;
    const std::size_t addr_count = has_addr ? raw.source.count : 0;
    std::uint64_t* const codes = unwritten_codes(codes_, encoded.result_capacity);
    std::uint64_t* const addr = unwritten_codes(addr_, addr_count);
    std::copy_n(raw.source.codes, addr_count, addr);

    castcheck_reply reply{codes, encoded.result_capacity, 0, addr};
    const int status = operate(raw, reply);
    codes_.require_guards_intact("reply");
    addr_.require_guards_intact("reply");
    if (status == CASTCHECK_UNSUPPORTED) return std::nullopt;
    if (status == CASTCHECK_REFUSED) {
      return refused(reply.message[0] == '\0' ? "no cause given" : reply_message(reply));
    }
    if (reply.count > encoded.result_capacity) {
      throw TargetFailure(Fault::bad_reply, fmt::format("claimed {} elements, with room for {}",
                                                        reply.count, encoded.result_capacity));
    }

    Outcome outcome{.addr = {addr, addr + addr_count}};
    if (reply.count > 0) {
      const Format format = result_format(step.operation);
      drop_sign_extension(format, codes, sizeof *codes, reply.count);
      outcome.result = vector_of(format, {codes, codes + reply.count});
    }
    if (const auto* cast = std::get_if<Vcast>(&step.operation)) outcome.result.shape = cast->shape;
    return outcome;
  }

 private:
  template <class Way>
  void convert_by(const Call& call, Way way) {
    const Conversion& cell = call.cell;
    const OfferedCell& offer = required_declaration(plugin_.cells, cell).second;
    const castcheck_call raw{offer.context,
                             offer.numbers,
                             call.input,
                             call.output,
                             call.count,
                             call.flags_mode == FlagsMode::per_element ? call.flags : nullptr,
                             call.flags_mode == FlagsMode::accumulated ? call.flags : nullptr,
                             call.random};
    allow_time(patience_.begin(call));
    const int status = enter([&] { return way(offer.convert, raw); });
    patience_.finish();
    if (status != CASTCHECK_OK) throw error_return(status);
    drop_sign_extension(cell.to, call.output, element_size(cell.to), call.count);
  }

  // Every call starts in the same floating-point environment, whatever ran before it.
  template <class Function>
  int enter(Function function) const {
    const FloatEnvironmentScope scope;
    std::fesetenv(&plugin_.environment);
    try {
      return function();
    } catch (...) {
      throw TargetFailure(Fault::crash, escaped_exception());
    }
  }

  int operate(castcheck_step& step, castcheck_reply& reply) {
    const OfferedOperation& offer = plugin_.operations[step.operation];
    if (offer.execute == nullptr) return CASTCHECK_UNSUPPORTED;
    step.context = offer.context;
    allow_time(patience_.begin_operation(step.operation));
    const int status = enter([&] { return offer.execute(&step, &reply); });
    if (status != CASTCHECK_OK && status != CASTCHECK_REFUSED && status != CASTCHECK_UNSUPPORTED) {
      throw error_return(status, reply_message(reply));
    }
    return status;
  }

  LoadedPlugin plugin_;
  Patience patience_;
  GuardedBuffer codes_;
  GuardedBuffer addr_;
};

}  // namespace

std::unique_ptr<Target> open_plugin(const std::string& path) {
  return std::make_unique<PluginTarget>(load_plugin(path));
}

}  // namespace castcheck
