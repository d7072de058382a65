#include "doctor/report.hpp"

#include "diagnosis/plan.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

#include <unistd.h>

namespace cudaenv::doctor {
namespace {

struct Label {
  const char* name;
  Style style;
};

Label label_of(Severity severity) {
  constexpr std::array<Label, 3> k_labels{
      {{"error", Style::bad}, {"warning", Style::warning}, {"note", Style::dim}}};
  return k_labels.at(static_cast<std::size_t>(severity));
}

std::string coloured(std::string_view text, Style style, Colours colours) {
  return colours ? styled(text, style, *colours) : printable(text);
}

std::string counted(const Findings& findings, Severity severity) {
  const auto count = std::ranges::count(findings, severity, &Finding::severity);
  return fmt::format("{} {}{}", count, label_of(severity).name, count == 1 ? "" : "s");
}

/// zsh and tcsh take no comments at a prompt, so what is done by hand has a line of its own.
std::string format_fix(const Wording& wording, std::string_view lead, Colours colours) {
  if (wording.command.empty()) {
    return fmt::format("{}{}\n", lead, printable(wording.by_hand));
  }
  const std::string line = fmt::format("{}{}\n", lead, coloured(wording.command, Style::bold, colours));
  return wording.by_hand.empty()
             ? line
             : fmt::format("{}{:{}}({})\n", line, "", lead.size(), printable(wording.by_hand));
}

} // namespace

Audience audience_of(const SystemSnapshot& snapshot, Syntax syntax) {
  const Host& host = snapshot.host;
  return {.syntax = syntax,
          .distribution = find_distribution(host),
          .is_wsl = snapshot.wsl,
          .is_root = ::geteuid() == 0 && host.sysroot == "/" && !find_program("sudo", snapshot.shell),
          .installer = snapshot.python ? find_installer(host, *snapshot.python) : PythonInstaller{},
          .environment = host.environment};
}

std::string format_findings(const Findings& findings, const Audience& audience, Colours colours) {
  std::string text;
  std::vector<std::vector<FixStep>> fixes;
  for (const Finding& finding : findings) {
    const Label label = label_of(finding.severity);
    text += fmt::format("{}{}: {} {}\n", coloured(label.name, label.style, colours),
                        finding.is_confirmed ? "" : " (unconfirmed)", printable(finding.summary),
                        coloured(fmt::format("[{}]", id_of(finding.cause)), Style::dim, colours));
    if (finding.severity == Severity::note) {
      continue; // a healthy machine gets few lines, and --json has the rest
    }
    for (const std::string& line : finding.evidence) {
      text += "  " + printable(line) + '\n';
    }
    if (!finding.fix.empty()) {
      text += format_fix(put_into_words(finding.fix, audience), "  fix: ", colours);
    }
    text += '\n';
    if (!std::ranges::all_of(finding.fix.steps, is_one_of<step::ByHand>) &&
        !contains(fixes, finding.fix.steps)) {
      fixes.push_back(finding.fix.steps);
    }
  }
  if (fixes.size() > 1) {
    text += "All fixes, in order:\n" + format_plan(plan_of(findings), audience, colours) + '\n';
  }
  return text;
}

std::string format_plan(const std::vector<Fix>& plan, const Audience& audience, Colours colours) {
  std::string text;
  for (const Fix& fix : plan) {
    text += format_fix(put_into_words(fix, audience), "  ", colours);
  }
  return text;
}

std::string format_count(const Findings& findings, Colours colours) {
  if (findings.empty() || findings.front().severity == Severity::note) {
    return coloured("No problems found.", Style::good, colours);
  }
  return counted(findings, Severity::error) + ", " + counted(findings, Severity::warning) + ".";
}

Json::Object findings_json(const Findings& findings, Audience audience) {
  audience.syntax = Syntax::sh;
  Json::Array list;
  for (const Finding& finding : findings) {
    list.emplace_back(Json::Object{{"id", id_of(finding.cause)},
                                   {"severity", label_of(finding.severity).name},
                                   {"summary", finding.summary},
                                   {"evidence", finding.evidence},
                                   {"fix", put_into_words(finding.fix, audience).line()},
                                   {"confirmed", finding.is_confirmed}});
  }
  Strings plan;
  for (const Fix& fix : plan_of(findings)) {
    plan.push_back(put_into_words(fix, audience).line());
  }
  return {{"findings", list}, {"plan", plan}};
}

bool has_error(const Findings& findings) {
  return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

} // namespace cudaenv::doctor
