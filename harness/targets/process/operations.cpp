#include "harness/targets/process/operations.h"

#include <fmt/ranges.h>

#include "harness/targets/process/protocol.h"
#include "harness/targets/process/values.h"
#include "model/device_names.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"
#include "model/standard.h"

namespace castcheck::protocol {
namespace {

constexpr char kOperationRequest = 3;
constexpr std::uint8_t kUnsupportedReply = 0xFC;
constexpr std::uint8_t kRefusalReply = 0xFD;
// The largest result in the widest format, and as much again for an `addr`.
constexpr std::size_t kLongestOperationReply = 2 * kLargestTensor * sizeof(std::uint64_t);

// Every name here is plain ASCII, so nothing needs escaping.
class RequestWriter {
 public:
  RequestWriter(std::string_view operation, bool widen)
      : json_(fmt::format(R"({{"operation":"{}")", operation)), widen_(widen) {}

  void number(std::string_view key, auto value) { json_ += fmt::format(",\"{}\":{}", key, value); }
  void named(std::string_view key, const auto& value) {
    number(key, fmt::format("\"{}\"", name(value)));
  }
  void numbers(std::string_view key, const auto& values) {
    number(key, fmt::format("[{}]", fmt::join(values, ",")));
  }

  void operator()(const SetSaturationFlag& set) {
    named("flag", set.flag);
    number("enable", set.enable);
  }
  void operator()(const GetSaturationFlag& get) { named("flag", get.flag); }
  void operator()(const SetCtrl& set) {
    range(set);
    number("value", set.value);
  }
  void operator()(const GetCtrl& get) { range(get); }
  void operator()(const ResetCtrl& reset) { range(reset); }

  void operator()(const Astype& cast) {
    rounding(cast.from, cast);
    if (cast.layout != 0) number("layout", cast.layout);
    if (cast.merge != MergeMode::zeroing) named("merge", cast.merge);
    if (!cast.mask.all()) {
      std::array<int, kRegisterBytes> bits{};
      for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = cast.mask[i] ? 1 : 0;
      numbers("mask", bits);
    }
    list(cast.from, cast.source);
  }

  void operator()(const Vcast& cast) {
    rounding(cast.source.format, cast);
    if (cast.cast != CastKind::cast_signed) named("cast", cast.cast);
    if (cast.unsigned_mode) named("unsigned_mode", *cast.unsigned_mode);
    if (cast.shape != cast.source.shape) numbers("result_shape", cast.shape);
    if (!cast.broadcast.empty()) numbers("broadcast", cast.broadcast);
    if (!cast.transpose.empty()) numbers("transpose", cast.transpose);
    // No wider format keeps every NaN's bits.
    if (cast.cast == CastKind::bitcast) widen_ = false;
    tensor(cast.source);
  }

  void operator()(const Arithmetic& sum) {
    named("type", sum.format);
    list(sum.format, sum.left);
    list(sum.format, sum.right);
  }

  void operator()(const ClearFloatStatus& clear) { addr(clear.addr); }
  void operator()(const GetFloatStatus& get) { addr(get.addr); }
  void operator()(const AllocFloatStatus& /*alloc*/) {}
  void operator()(const PeekStatus& /*peek*/) {}

  void operator()(const Overflows& query) {
    named("source", query.source);
    named("to", query.target);
    const bool is_complex = query.source.kind == DataType::Kind::complex;
    list(query.source.format,
         is_complex ? std::vector{query.real, query.imaginary} : std::vector{query.real});
  }
  void operator()(const Tiling& tiling) { pair(tiling.format, tiling.x, tiling.y); }
  void operator()(const IsFloatEqual& query) { pair(query.format, query.a, query.b); }

  std::string bytes() const {
    const std::string json = fmt::format(R"({},"lists":[{}]}})", json_, fmt::join(lists_, ","));
    std::string header(16, '\0');
    header[0] = kOperationRequest;
    store_element(&header[8], 4, 0, json.size());
    store_element(&header[12], 4, 0, elements_.size());
    return header + json + elements_;
  }

 private:
  void range(const auto& bits) {
    number("first", bits.first);
    number("last", bits.last);
  }

  void rounding(Format from, const auto& cast) {
    named("source", from);
    named("to", cast.to);
    if (cast.round) named("round", *cast.round);
    if (cast.saturate) number("saturate", *cast.saturate);
  }

  void list(Format format, std::vector<std::uint64_t> codes) {
    for (std::uint64_t& code : codes) code &= code_mask(format);
    const Format sent = widen_ ? widened(format) : format;
    const Bytes inputs = to_bytes(format, codes);
    const std::size_t start = elements_.size();
    elements_.resize(start + codes.size() * element_size(sent));
    write_inputs({.cell = {format}, .input = inputs.data(), .count = codes.size()}, sent,
                 &elements_[start]);
    lists_.push_back(fmt::format(R"(["{}",{}])", name(sent), codes.size()));
  }

  void tensor(const Tensor& operand) {
    if (operand.shape != std::vector{operand.codes.size()}) numbers("shape", operand.shape);
    list(operand.format, operand.codes);
  }

  // It comes back as it was sent, so it is never widened.
  void addr(const Tensor& operand) {
    named("type", operand.format);
    widen_ = false;
    tensor(operand);
  }

  void pair(Format format, std::uint64_t x, std::uint64_t y) {
    named("type", format);
    list(format, {x, y});
  }

  std::string json_;
  bool widen_;
  std::vector<std::string> lists_;
  std::string elements_;
};

const Tensor* addr_of(const Operation& operation) {
  if (const auto* clear = std::get_if<ClearFloatStatus>(&operation)) return &clear->addr;
  const auto* get = std::get_if<GetFloatStatus>(&operation);
  return get != nullptr ? &get->addr : nullptr;
}

void require_no_error(const OperationReply& reply) {
  if (reply.kind == kErrorReply) throw TargetFailure(Fault::crash, as_one_line(reply.payload));
}

}  // namespace

std::string start_request(const DeviceSetup& setup) {
  RequestWriter writer("start", false);
  writer.named("product", setup.product);
  writer.number("cores", setup.cores);
  writer.named("start", setup.start);
  return writer.bytes();
}

std::string operation_request(const Step& step, const OperationOffer& offer) {
  RequestWriter writer(operation_name(step.operation), offer.widen);
  if (!is_scalar_helper(step.operation)) writer.number("core", step.core);
  if (!gives_nothing(step.operation)) writer.named("result", result_format(step.operation));
  std::visit(writer, step.operation);
  return writer.bytes();
}

std::optional<OperationReply> parse_operation_reply(std::string_view bytes) {
  OperationReply reply;
  const auto payload = parse_frame(bytes, [&](std::uint8_t kind, std::size_t size) {
    reply.kind = kind;
    if (kind >= kStandardFormats.size() && kind != kUnsupportedReply && kind != kRefusalReply &&
        kind != kErrorReply)
      throw TargetFailure(Fault::bad_reply, fmt::format("replied in unknown format {}", kind));
    if (size > kLongestOperationReply)
      throw TargetFailure(Fault::bad_reply, "sent a reply over the limit of 16 MiB");
  });
  if (!payload) return std::nullopt;
  reply.payload = *payload;
  return reply;
}

bool has_started(const OperationReply& reply) {
  require_no_error(reply);
  return reply.kind < kStandardFormats.size();
}

std::optional<Outcome> outcome_of(const OperationReply& reply, const Operation& operation) {
  require_no_error(reply);
  if (reply.kind == kUnsupportedReply) return std::nullopt;
  if (reply.kind == kRefusalReply)
    return refused(reply.payload.empty() ? "no cause given" : as_one_line(reply.payload));

  const auto format = static_cast<Format>(reply.kind);
  const Tensor* const addr = addr_of(operation);
  const std::size_t addr_size =
      addr == nullptr ? 0 : addr->codes.size() * element_size(addr->format);
  const std::size_t size = reply.payload.size() - addr_size;
  if (reply.payload.size() < addr_size || size % element_size(format) != 0) {
    throw TargetFailure(Fault::bad_reply,
                        fmt::format("answered {}, which are not elements of {}{}",
                                    counted(reply.payload.size(), "byte"), name(format),
                                    addr == nullptr ? "" : " and then addr"));
  }
  Outcome outcome;
  if (addr != nullptr)
    outcome.addr = to_codes(addr->format, Bytes(reply.payload.begin() + size, reply.payload.end()));
  const Format to = result_format(operation);
  const std::size_t count = size / element_size(format);
  Bytes results(count * element_size(to));
  read_results(
      format, reply.payload.data(),
      {.cell = {to, to}, .output = results.data(), .count = count, .uncoded = &outcome.uncoded});
  if (count > 0) outcome.result = vector_of(to, to_codes(to, results));
  if (const auto* cast = std::get_if<Vcast>(&operation)) outcome.result.shape = cast->shape;
  return outcome;
}

}  // namespace castcheck::protocol
