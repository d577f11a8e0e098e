// A code, split into its fields. This only illustrates: no verdict depends on it.
const formatNamed = (name) =>
  [...data.sources, ...data.targets].find((format) => format.name === name);

const binary = (format, hex) =>
  BigInt.asUintN(format.bits, BigInt(`0x${hex}`)).toString(2).padStart(format.bits, "0");
const unsigned = (bits) => parseInt(bits || "0", 2);
const fraction = (bits) => unsigned(bits) / 2 ** bits.length;
const signField = (bits) => ["sign", bits[0], bits[0] === "1" ? "−" : "+"];
const signed = (bits, magnitude) => (bits[0] === "1" ? -magnitude : magnitude);
const isAllOnes = (bits) => !bits.includes("0");
const isNegativeZero = (bits) => bits.lastIndexOf("1") === 0;

// Each decoder returns the value, and the fields as [name, bits, meaning].
function decodeFixed(format, bits) {
  const end = format.bits - format.paddingBits;
  const start = end - format.exponentBits - format.mantissaBits;
  const rank = bits.slice(start, end);
  const exponent = rank.slice(0, format.exponentBits);
  const mantissa = rank.slice(format.exponentBits);
  const decoded = (magnitude, ofExponent, ofMantissa) => ({
    value: start > 0 ? signed(bits, magnitude) : magnitude,
    fields: [
      ...(start > 0 ? [signField(bits)] : []),
      ["exponent", exponent, mantissa || ofExponent !== "special" ? ofExponent : ofMantissa],
      ["mantissa", mantissa, ofMantissa], ["padding", bits.slice(end), ""],
    ].filter((field) => field[1])});
  if (format.specials === "ieee" && isAllOnes(exponent)) {
    if (unsigned(mantissa) === 0) return decoded(Infinity, "special", "infinity");
    return decoded(NaN, "special", mantissa[0] === "1" ? "quiet NaN" : "signalling NaN");
  }
  if ((format.specials === "all-ones" && isAllOnes(rank)) ||
      (format.specials === "negative-zero" && isNegativeZero(bits.slice(0, end)))) {
    return decoded(NaN, "special", "NaN");
  }
  if (format.infinity && isAllOnes(format.specials === "all-ones" ? rank.slice(0, -1) : rank)) {
    return decoded(Infinity, "special", "infinity");
  }
  const isZero = format.low !== "normal" && !rank.includes("1");
  const isNormal = !isZero && (unsigned(exponent) > 0 || format.low !== "subnormal");
  const power = Math.max(unsigned(exponent), format.low === "subnormal" ? 1 : 0) - format.bias;
  const significand = (isNormal ? 1 : 0) + fraction(mantissa);
  return decoded(significand * 2 ** power,
      `2^${power}${isNormal || isZero ? "" : ", subnormal"}`, `${significand}`);
}

// hif8's prefixes, each with the width of the exponent that follows it.
const TAPERS = [["11", 4], ["10", 3], ["01", 2], ["001", 1], ["0001", 0]];

function decodeTapered(format, bits) {
  const taper = TAPERS.find(([prefix]) => bits.startsWith(prefix, 1));
  if (!taper) {
    const code = unsigned(bits.slice(5));
    const zero = bits[0] === "1" ? [NaN, "NaN"] : [0, "zero"];
    const [value, meaning] = code > 0 ? [signed(bits, 2 ** (code - 23)), `2^${code - 23}`] : zero;
    return {value, fields: [
      signField(bits), ["prefix", "0000", "subnormal"], ["mantissa", bits.slice(5), meaning]]};
  }
  const [prefix, width] = taper;
  const exponent = bits.substr(1 + prefix.length, width);
  const mantissa = bits.slice(1 + prefix.length + width);
  const power = width === 0 ? 0 : signed(exponent, unsigned(`1${exponent.slice(1)}`));
  const isInfinite = power === 15 && mantissa === "1";
  const significand = 1 + fraction(mantissa);
  return {value: signed(bits, isInfinite ? Infinity : significand * 2 ** power), fields: [
    signField(bits), ["prefix", prefix, width === 0 ? "2^0" : counted(width, "exponent bit")],
    ["exponent", exponent, `2^${power}`],
    ["mantissa", mantissa, isInfinite ? "infinity" : `${significand}`],
  ].filter((field) => field[1])};
}

function decode(format, hex) {
  const bits = binary(format, hex);
  const whole = BigInt(`0b${bits}`);
  switch (format.encoding) {
    case "fixed": return decodeFixed(format, bits);
    case "tapered": return decodeTapered(format, bits);
    case "signed":
      return {value: BigInt.asIntN(format.bits, whole),
              fields: [signField(bits), ["two's complement", bits.slice(1), ""]]};
    default: return {value: whole, fields: [["unsigned", bits, ""]]};
  }
}

function valueText(format, hex) {
  const {value} = decode(format, hex);
  return Object.is(value, -0) ? "-0" : `${value}`;
}

// The bits that differ from `otherHex` are marked.
function bitFields(format, hex, otherHex = hex) {
  const other = binary(format, otherHex);
  let at = 0;
  return h("div", {class: "bits"}, decode(format, hex).fields.map(([name, bits, meaning]) =>
    h("span", {class: "field"},
      h("code", {}, [...bits].map((bit) => (bit === other[at++] ? bit : h("mark", {}, bit)))),
      h("small", {}, `${name} ${meaning}`))));
}
