#include "verify/python/present.hpp"

#include "protocol/json_values.hpp"
#include "verify/present.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cudaenv {
namespace {

std::string frameworks_with(const PythonVerification& verification, Verdict verdict) {
  Strings titles;
  for (const FrameworkResult& result : verification.frameworks) {
    if (result.verdict == verdict) {
      titles.emplace_back(result.framework.title);
    }
  }
  return join(titles, ", ");
}

std::string meaning_for_frameworks(const PythonVerification& verification) {
  const Verdict verdict = verification.decisive().verdict;
  const std::string titles = frameworks_with(verification, verdict);
  switch (verdict) {
  case Verdict::passed:
    return titles + " ran on the GPU";
  case Verdict::loaded:
    return titles + " can be imported, and did not run on a GPU";
  case Verdict::inconclusive:
    return titles + " could not be checked to the end";
  case Verdict::unrunnable:
    return titles + " cannot run on a GPU here";
  case Verdict::failed:
    break;
  }
  return titles + " did not work";
}

Json framework_json(const FrameworkResult& result) {
  const FrameworkReport& report = result.report;
  Json::Array steps;
  for (const FrameworkStep& step : report.steps) {
    steps.emplace_back(Json::Object{{"name", name_of(step.kind)},
                                    {"status", name_of(step.state)},
                                    {"detail", text_or_null(step.detail)}});
  }
  return Json::Object{{"name", result.framework.module},
                      {"version", text_or_null(report.version)},
                      {"verdict", name_of(result.verdict)},
                      {"detail", result.detail},
                      {"has_cuda", report.version.empty() ? Json{} : Json{report.has_cuda}},
                      {"gpu", text_or_null(report.gpu)},
                      {"cudnn", Strings(report.cudnn.begin(), report.cudnn.end())},
                      {"ms", std::round(result.ms)},
                      {"steps", steps}};
}

} // namespace

std::string format_frameworks(const PythonVerification& verification) {
  std::vector<Row> rows;
  for (const FrameworkResult& result : verification.frameworks) {
    rows.push_back({{"  " + result.title()},
                    {std::string{name_of(result.verdict)}, style_of(result.verdict)},
                    {result.detail}});
    for (const Path& file : result.report.cudnn) {
      rows.push_back({{""}, {"cuDNN", Style::dim}, {file}});
    }
  }
  const Verdict verdict = verification.decisive().verdict;
  std::string text = fmt::format(
      "{}\n{}{}: {}\n",
      styled(fmt::format("Python {} at {}", verification.version, verification.python.string()), Style::bold),
      format_table(rows), styled(name_of(verdict), style_of(verdict)), meaning_for_frameworks(verification));
  if (!verification.fix.empty()) {
    text += fmt::format("  {} {}\n", styled("fix:", Style::bold), printable(verification.fix));
  }
  return text;
}

std::string cause_of(const PythonVerification& verification) {
  return verification.decisive().title() + ": " + verification.decisive().detail;
}

Json frameworks_json(const PythonVerification& verification) {
  Json::Array frameworks;
  std::ranges::transform(verification.frameworks, std::back_inserter(frameworks), framework_json);
  return Json::Object{{"program", verification.python},
                      {"version", verification.version},
                      {"verdict", name_of(verification.decisive().verdict)},
                      {"frameworks", frameworks}};
}

} // namespace cudaenv
