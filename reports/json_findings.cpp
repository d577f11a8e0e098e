#include "reports/json_findings.h"

#include "model/block_cells.h"
#include "model/text.h"
#include "reports/group_text.h"
#include "reports/json_policy.h"

namespace castcheck::json_fields {
namespace {

// Each range is [first input, count, hash].
void put_digest(Json& json, const AnswerDigest& digest) {
  for (const auto& [first, sum] : digest.ranges)
    json["digest"].push_back(
        Json::array({hex_digits(first, 1), sum.count, hex_digits(sum.hash, 8)}));
}

AnswerDigest read_digest(const Json& json) {
  AnswerDigest digest;
  for (const Json& range : list_at(json, "digest"))
    digest.ranges[code_of(range.at(0))] = {count_of(range.at(1)), hash_of(range.at(2))};
  return digest;
}

Json write_witness(const Conversion& cell, const Witness& witness) {
  Json json;
  json["input"] = hex_code(cell.from, witness.answer.input);
  if (takes_random_bits(cell.round))
    json["random"] = random_text(cell.round, witness.answer.random);
  json["expected"] = hex_code(cell.to, witness.expected);
  json["expected_flags"] = hex_digits(witness.expected_flags, 2);
  json["got"] = hex_code(cell.to, witness.answer.got);
  if (witness.answer.flags) json["got_flags"] = hex_digits(*witness.answer.flags, 2);
  put_if_any(json, "variant", witness.variant);
  put_if_any(json, "detail", witness.detail);
  if (witness.call) {
    json["call"] = write_call(*witness.call);
    json["call"]["index"] = witness.index;
  }
  for (const SavedCall& call : witness.earlier) {
    json["earlier"].push_back(write_call(call));
    json["earlier"].back()["cell"] = write_cell(call.cell);
  }
  if (witness.right_when_repeated) json["right_when_repeated"] = true;
  put_nearby(json, cell, witness.nearby);
  if (!witness.biases.empty()) json["bias_bits"] = witness.bias_bits;
  for (const Bias& bias : witness.biases) {
    json["biases"].push_back(
        {{"where", bias.where}, {"draws", bias.draws}, {"share", bias.share}, {"due", bias.due}});
  }
  return json;
}

Witness read_witness(const Conversion& cell, const Json& json) {
  Witness witness;
  witness.answer = {code_of(json.at("input"), code_mask(cell.from)), code_of(json.at("got"))};
  if (json.contains("got_flags")) witness.answer.flags = code_of(json.at("got_flags"), 0xFF);
  if (json.contains("random"))
    witness.answer.random = code_of(json.at("random"), random_mask(cell.round));
  witness.expected = code_of(json.at("expected"), code_mask(cell.to));
  witness.expected_flags = code_of(json.at("expected_flags"), 0xFF);
  witness.variant = text_or_empty(json, "variant");
  witness.detail = text_or_empty(json, "detail");
  if (json.contains("call")) {
    witness.call = read_call(cell, json.at("call"));
    witness.index = count_of(json.at("call").at("index"));
  }
  for (const Json& call : list_at(json, "earlier"))
    witness.earlier.push_back(read_call(read_cell(call.at("cell")), call));
  witness.right_when_repeated = json.value("right_when_repeated", false);
  witness.nearby = read_nearby(json, cell);
  if (json.contains("bias_bits")) witness.bias_bits = bias_bits_at(json, 0);
  for (const Json& bias : list_at(json, "biases")) {
    witness.biases.push_back({text_at(bias, "where"), count_of(bias.at("draws")),
                              bias.at("share").get<double>(), bias.at("due").get<double>()});
  }
  return witness;
}

// Each lane is [input, expected, got, whether that is wrong].
Json write_block(const ShownBlock& block) {
  Json json = Json::object();
  put_if_any(json, "length", block.length);
  put_if_any(json, "first_lane", block.first_lane);
  put_if_any(json, "largest", block.largest);
  put_if_any(json, "expected_scale", block.expected_scale);
  put_if_any(json, "got_scale", block.got_scale);
  put_if_any(json, "element", block.element);
  put_if_any(json, "place", block.place);
  for (const ShownLane& lane : block.lanes)
    json["lanes"].push_back(Json::array({lane.input, lane.expected, lane.got, lane.wrong}));
  return json;
}

ShownBlock read_block(const Json& json) {
  ShownBlock block{{},
                   count_or_zero(json, "first_lane"),
                   count_or_zero(json, "length"),
                   text_or_empty(json, "largest"),
                   text_or_empty(json, "expected_scale"),
                   text_or_empty(json, "got_scale"),
                   text_or_empty(json, "element"),
                   text_or_empty(json, "place")};
  for (const Json& lane : list_at(json, "lanes")) {
    block.lanes.push_back({lane.at(0).get<std::string>(), lane.at(1).get<std::string>(),
                           lane.at(2).get<std::string>(), lane.at(3).get<bool>()});
  }
  return block;
}

Json write_cause(const Cause& cause) {
  Json json;
  json["id"] = cause.id;
  json["text"] = cause.text;
  json["fits"] = cause.fits();
  json["mismatches"] = cause.mismatches;
  json["mismatches_explained"] = cause.mismatches_explained;
  json["matches"] = cause.matches;
  json["matches_explained"] = cause.matches_explained;
  if (cause.predicts_all) json["predicts_all"] = true;
  if (cause.examined) json["examined"] = true;
  if (cause.joint) json["joint"] = true;
  put_if_any(json, "scope", cause.scope);
  if (!cause.rivals.empty()) json["rivals"] = cause.rivals;
  put_if_any(json, "remedy", cause.remedy);
  put_if_any(json, "story", cause.story);
  if (!cause.alike.empty()) json["alike"] = cause.alike;
  for (const std::uint32_t mark : cause.marks) json["marks"].push_back(hex_digits(mark, 8));
  return json;
}

Cause read_cause(const Json& json) {
  Cause cause{text_at(json, "id"),
              text_at(json, "text"),
              count_of(json.at("mismatches")),
              count_of(json.at("mismatches_explained")),
              count_of(json.at("matches")),
              count_of(json.at("matches_explained")),
              json.value("predicts_all", false),
              json.value("examined", false),
              json.value("joint", false),
              text_or_empty(json, "scope"),
              list_at(json, "rivals").get<std::vector<std::string>>(),
              text_or_empty(json, "remedy"),
              text_or_empty(json, "story"),
              list_at(json, "alike").get<std::vector<std::string>>()};
  for (const Json& mark : list_at(json, "marks")) cause.marks.push_back(hash_of(mark));
  return cause;
}

constexpr std::array<std::string_view, 4> kBoundNames = {"exact", "at-least", "at-most", "about"};

}  // namespace

Json write_call(const SavedCall& call) {
  Json json;
  json["offset"] = call.offset;
  if (call.output_offset != call.offset) json["output_offset"] = call.output_offset;
  if (call.edge != Edge::none) json["edge"] = name(call.edge);
  if (call.flags_mode != FlagsMode::none) json["flags"] = name(call.flags_mode);
  if (call.host != HostMode::usual) json["host"] = name(call.host);
  put_if_any(json, "length", call.length);
  if (call.times != 1) json["times"] = call.times;
  for (const std::uint64_t code : call.inputs)
    json["buffer"].push_back(hex_code(call.cell.from, code));
  if (!call.randoms.empty()) json["randoms"] = random_words(call);
  if (!call.repeats.empty()) json["repeats"] = call.repeats;
  return json;
}

SavedCall read_call(const Conversion& cell, const Json& json) {
  SavedCall call{.cell = cell, .offset = count_of(json.at("offset"))};
  call.output_offset =
      count_of(json.contains("output_offset") ? json.at("output_offset") : json.at("offset"));
  call.edge = parse_edge(json.value("edge", "none"));
  call.flags_mode = parse_flags_mode(json.value("flags", "none"));
  call.host = parse_host_mode(json.value("host", "usual"));
  call.length = count_or_zero(json, "length");
  if (json.contains("times")) call.times = count_of(json.at("times"));
  for (const Json& code : list_at(json, "buffer"))
    call.inputs.push_back(code_of(code, code_mask(cell.from)));
  read_random_words(call, list_at(json, "randoms").get<std::vector<std::string>>());
  for (const Json& repeat : list_at(json, "repeats")) call.repeats.push_back(count_of(repeat));
  if (!call.repeats.empty() && call.repeats.size() != call.inputs.size())
    throw std::runtime_error("a call's repeats do not match its buffer");
  return call;
}

Json write_finding(const FindingKey& key, const Finding& finding) {
  Json json;
  json["suite"] = name(key.suite);
  json["fault"] = name(key.fault);
  json["count"] = finding.count;
  if (key.suite == Suite::conversion) {
    json["cell"] = write_cell(key.cell);
    json["class"] = name(key.case_class);
    json["witness"] = write_witness(key.cell, finding.witness);
  } else {
    json["check"] = key.check;
    json["script"] = finding.witness.script;
    json["detail"] = finding.witness.detail;
    put_if_any(json, "variant", finding.witness.variant);
    if (key.suite == Suite::block) json["block"] = write_block(finding.witness.block);
  }
  put_intervals(json, "intervals", key.cell.from, finding.intervals);
  if (finding.cause.mismatches > 0 || !finding.cause.id.empty())
    json["cause"] = write_cause(finding.cause);
  if (finding.intervals_cut) json["intervals_cut"] = true;
  put_samples(json, "mismatches", key.cell, finding.mismatches);
  put_if_any(json, "input_text", finding.input_text);
  put_if_any(json, "between", finding.between);
  put_if_any(json, "expected_text", finding.expected_text);
  put_if_any(json, "got_text", finding.got_text);
  put_if_any(json, "replay", finding.replay);
  if (finding.witness.replayed != Replayed::unstated)
    json["replayed"] = name(finding.witness.replayed);
  put_if_any(json, "known_note", finding.known_note);
  put_if_any(json, "unanswered", finding.unanswered);
  put_digest(json, finding.digest);
  if (finding.bound != Bound::exact)
    json["bound"] = kBoundNames[static_cast<std::size_t>(finding.bound)];
  for (const Finding& part : finding.parts) json["parts"].push_back(write_finding(key, part));
  return json;
}

std::pair<FindingKey, Finding> read_finding(const Json& json) {
  FindingKey key{.suite = parse_suite(text_at(json, "suite")),
                 .fault = parse_fault(text_at(json, "fault"))};
  Finding finding{.count = count_of(json.at("count"))};
  if (key.suite == Suite::conversion) {
    key.cell = read_cell(json.at("cell"));
    key.case_class = parse_case_class(text_at(json, "class"));
    finding.witness = read_witness(key.cell, json.at("witness"));
  } else {
    key.check = text_at(json, "check");
    finding.witness = {.variant = text_or_empty(json, "variant"),
                       .detail = text_at(json, "detail"),
                       .script = text_at(json, "script")};
    if (key.suite == Suite::block) {
      parse_block_cell(key.check);
      finding.witness.block = read_block(json.at("block"));
    }
  }
  if (key.fault == Fault::bias && finding.witness.biases.empty())
    throw std::runtime_error("a finding of bias has none");
  finding.intervals = read_intervals(json, "intervals");
  if (json.contains("cause")) finding.cause = read_cause(json.at("cause"));
  finding.intervals_cut = json.value("intervals_cut", false);
  finding.mismatches = read_samples(json, "mismatches", key.cell);
  finding.input_text = text_or_empty(json, "input_text");
  finding.between = text_or_empty(json, "between");
  finding.expected_text = text_or_empty(json, "expected_text");
  finding.got_text = text_or_empty(json, "got_text");
  finding.replay = text_or_empty(json, "replay");
  finding.witness.replayed = parse_replayed(json.value("replayed", "unstated"));
  finding.known_note = text_or_empty(json, "known_note");
  finding.unanswered = count_or_zero(json, "unanswered");
  finding.digest = read_digest(json);
  finding.bound =
      static_cast<Bound>(parse_choice("bound", json.value("bound", "exact"), kBoundNames));
  for (const Json& part : list_at(json, "parts")) {
    auto [of_part, read] = read_finding(part);
    if (of_part != key || !read.parts.empty())
      throw std::runtime_error("a part does not belong to its finding");
    finding.parts.push_back(std::move(read));
  }
  return {key, finding};
}

void put_entries(Json& json, const Results& results) {
  std::map<FindingKey, std::size_t> places;
  for (const auto& entry : results.findings) places.emplace(entry.first, places.size());
  for (const FindingGroup& group : group_findings(results)) {
    Json entry = {{"title", title_of(results, group)}, {"headline", headline(results, group)}};
    for (const FindingEntry& member : group) {
      Json place = Json::array({places.at(whole_of(member.key))});
      if (member.key.part > 0) place.push_back(member.key.part - 1);
      entry["findings"].push_back(std::move(place));
    }
    json["entries"].push_back(std::move(entry));
  }
}

}  // namespace castcheck::json_fields
