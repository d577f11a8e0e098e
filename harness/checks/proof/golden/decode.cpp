// From the input's code to a sign, a binade and a normalised significand.
#include <bit>

#include "harness/checks/proof/golden/golden.h"
#include "harness/checks/proof/golden/parts.h"

namespace castcheck {
namespace verilog {
namespace {

// Each decoder writes `significand`, and `top`, the exponent of its top bit. It returns their
// width.
int decode_fields(Golden& g) {
  const FormatInfo& from = info(g.cell.from);
  const int mantissa_bits = from.mantissa_bits;
  const std::string mantissa = slice("in", from.padding_bits, mantissa_bits);
  const std::string sign = has_sign(from) ? slice("in", from.bits - 1, 1) : truth(false);
  g.bit("negative", from.nan == NanKind::negzero ? sign + " && !is_nan" : sign);
  g.vector("field", from.exponent_bits,
           slice("in", from.padding_bits + mantissa_bits, from.exponent_bits));
  g.vector("rank", magnitude_bits(from.format), joined({"field", mantissa}));
  g.bit("is_signalling",
        from.nan == NanKind::ieee ? "is_nan && !" + slice("rank", mantissa_bits - 1, 1) : "1'b0");
  g.bit("is_infinite", from.infinity ? "rank == " + literal(magnitude_bits(from.format),
                                                            largest_magnitude(from.format) + 1)
                                     : truth(false));
  const bool has_subnormals = from.low == Low::subnormal;
  g.bit("is_subnormal", has_subnormals ? "field == 0 && rank != 0" : truth(false));
  const char* const hidden = has_subnormals ? "|field" : from.low == Low::zero ? "|rank" : "1'b1";
  g.vector("significand", mantissa_bits + 1, joined({hidden, mantissa}));
  const std::string field =
      fmt::format("$signed({})", widened("field", from.exponent_bits, kExponentBits));
  g.number("top", has_subnormals ? fmt::format("field == 0 ? {} : {}", exponent(1 - from.bias),
                                               plus(field, -from.bias))
                                 : plus(field, -from.bias));
  return mantissa_bits + 1;
}

int decode_tapered(Golden& g) {
  g.bit("negative", "in[7] && !is_nan");
  g.bit("is_signalling", truth(false));
  g.bit("is_infinite", "in[6:0] == 7'h6F");
  g.bit("is_subnormal", "in[6:3] == 0 && in[2:0] != 0");
  g.line("// The prefix tells where the exponent's sign, its magnitude and the mantissa lie.");
  g.vector("fields", 9, R"(
      in[6:5] == 2'b11 ? {in[4], 1'b1, in[3:1], 1'b1, in[0], 2'b0} :
      in[6:5] == 2'b10 ? {in[4], 2'b01, in[3:2], 1'b1, in[1:0], 1'b0} :
      in[6:5] == 2'b01 ? {in[4], 3'b001, in[3], 1'b1, in[2:0]} :
      in[4] ? {in[3], 4'd1, 1'b1, in[2:0]} :
      in[3] ? {5'd0, 1'b1, in[2:0]} : {5'd0, is_subnormal, 3'b0})");
  g.vector("significand", 4, "fields[3:0]");
  g.number("distance", widened("fields[7:4]", 4, kExponentBits));
  g.number("top", fmt::format("is_subnormal ? $signed({}) - {} : fields[8] ? -distance : distance",
                              widened("in[2:0]", 3, kExponentBits), exponent(23)));
  return 4;
}

int decode_whole_number(Golden& g) {
  const int bits = info(g.cell.from).bits;
  const bool is_signed = is_signed_integer(g.cell.from);
  g.bit("negative", is_signed ? slice("in", bits - 1, 1) : truth(false));
  for (const char* never : {"is_signalling", "is_infinite", "is_subnormal"})
    g.bit(never, truth(false));
  g.vector("significand", bits, is_signed ? "negative ? -in : in" : "in");
  g.number("top", exponent(bits - 1));
  return bits;
}

void normalise(Golden& g, int bits) {
  g.section("Normalise: a number is `normal`, whose top bit is set and stands for 2^binade.");
  std::string value = "significand";
  std::vector<std::string> zeros;
  for (int by = static_cast<int>(std::bit_floor(bits - 1U)); by > 0; by /= 2) {
    zeros.push_back(fmt::format("zeros{}", by));
    g.bit(zeros.back(), slice(value, bits - by, by) + " == 0");
    g.vector(fmt::format("moved{}", by), bits,
             fmt::format("zeros{1} ? {0} << {1} : {0}", value, by));
    value = fmt::format("moved{}", by);
  }
  g.vector("normal", g.precision, joined({value, literal(g.precision - bits, 0)}));
  zeros.insert(zeros.begin(), literal(kExponentBits - static_cast<int>(zeros.size()), 0));
  g.number("binade", fmt::format("top - $signed({})", joined(zeros)));
}

}  // namespace

std::uint64_t largest_magnitude(Format format) {
  const FormatInfo& row = info(format);
  if (row.encoding == Encoding::tapered) return 0x6E;
  const std::uint64_t nans = row.nan == NanKind::ieee   ? ones(row.mantissa_bits)
                             : row.nan == NanKind::ones ? 1
                                                        : 0;
  return ones(magnitude_bits(format)) - nans - (row.infinity ? 1 : 0);
}

void write_decoder(Golden& golden, int least_bits) {
  const Format from = golden.cell.from;
  golden.section(
      fmt::format("Read {}. The top bit of `significand` stands for 2^top.", name(from)));
  golden.bit("is_nan", verilog_is_nan(from, "in"));
  const int bits = !is_float(from)        ? decode_whole_number(golden)
                   : from == Format::hif8 ? decode_tapered(golden)
                                          : decode_fields(golden);
  golden.bit("is_zero", "significand == 0 && !is_nan");
  golden.bit("reads_as_zero", golden.rules.flush_in ? "is_zero || is_subnormal" : "is_zero");
  golden.precision = std::max(bits, least_bits);
  normalise(golden, bits);
}

}  // namespace verilog

std::string verilog_is_nan(Format format, const std::string& signal) {
  using namespace verilog;
  if (!has_nan(format)) return truth(false);
  const FormatInfo& row = info(format);
  const int bits = magnitude_bits(format);
  const std::string magnitude = slice(signal, row.padding_bits, bits);
  if (row.nan == NanKind::negzero)
    return fmt::format("{} && {} == 0", slice(signal, row.bits - 1, 1), magnitude);
  return fmt::format("{} > {}", magnitude,
                     literal(bits, largest_magnitude(format) + (row.infinity ? 1 : 0)));
}

}  // namespace castcheck
