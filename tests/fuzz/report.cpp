#include "fuzz.hpp"
#include "protocol/probe_report.hpp"

namespace cudaenv {
namespace {

/// Its steps, libraries and GPU, as the probe would write them.
std::string written(const ProbeReport& report) {
  std::string text;
  const auto add = [&](const char* key, const Json& value) {
    text += Json(Json::Object{{key, value}}).dump() + '\n';
  };
  std::ranges::for_each(report.steps, [&](const Step& step) { add("step", to_json(step)); });
  std::ranges::for_each(report.libraries, [&](const auto& library) { add("library", to_json(library)); });
  if (report.gpu) {
    add("gpu", to_json(*report.gpu));
  }
  return text;
}

} // namespace

void check(std::string_view text) {
  const ProbeReport report = parse_report(text);
  for (const Step& step : report.steps) {
    require(report.find(step.kind, step.library) == &step, "a step has one state");
  }
  const std::string rewritten = written(report);
  require(written(parse_report(rewritten)) == rewritten, "a report reads back as it was written");

  const ProbeReport torn =
      parse_report(rewritten + R"({"finished":true,"step":{"kind":"kernel","state":"ok")");
  require(!torn.finished && written(torn) == rewritten, "a line that a crash cut short counts for nothing");
}

} // namespace cudaenv
