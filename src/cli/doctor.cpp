#include "cli/commands.hpp"
#include "doctor/diagnose.hpp"
#include "doctor/overview.hpp"

#include <fmt/format.h>

#include <climits>

namespace cudaenv {
namespace {

using namespace doctor;

struct Label {
  const char* name;
  Style style;
};

Label label_of(Severity severity) {
  constexpr std::array<Label, 3> k_labels{
      {{"error", Style::bad}, {"warning", Style::warning}, {"note", Style::dim}}};
  return k_labels.at(static_cast<std::size_t>(severity));
}

Target target_of(const Arguments& arguments) {
  require_at_most_one(arguments, {"PROGRAM", "--python", "--pid"});
  Target target{.program = arguments.value("PROGRAM"), .python = arguments.value("--python")};
  if (const auto text = arguments.value("--pid")) {
    const std::int64_t pid = parse_number(*text).value_or(0);
    if (pid < 1 || pid > INT_MAX) {
      throw Error{fmt::format("'{}' is not a process number", *text), Hint{"look it up with 'ps ax'"},
                  ErrorKind::usage};
    }
    target.pid = static_cast<int>(pid);
  }
  return target;
}

void print_as_json(const SystemSnapshot& snapshot, const Findings& findings) {
  Json::Array list;
  for (const Finding& finding : findings) {
    list.emplace_back(Json::Object{{"id", finding.id},
                                   {"severity", label_of(finding.severity).name},
                                   {"summary", finding.summary},
                                   {"evidence", finding.evidence},
                                   {"fix", finding.fix}});
  }
  Json::Object members = overview_json(snapshot);
  members.emplace_back("findings", list);
  print_json(members);
}

std::string counted(const Findings& findings, Severity severity) {
  const auto count = std::ranges::count(findings, severity, &Finding::severity);
  return fmt::format("{} {}{}", count, label_of(severity).name, count == 1 ? "" : "s");
}

void print_report(const SystemSnapshot& snapshot, const Findings& findings) {
  print(format_table(overview_rows(snapshot)) + "\n");
  for (const Finding& finding : findings) {
    const Label label = label_of(finding.severity);
    print_line(fmt::format("{}: {} {}", styled(label.name, label.style), printable(finding.summary),
                           styled("[" + finding.id + "]", Style::dim)));
    if (finding.severity == Severity::note) {
      continue; // a healthy machine gets few lines, and --json has the rest
    }
    for (const std::string& line : finding.evidence) {
      print_line("  " + printable(line));
    }
    print_line("  fix: " + styled(finding.fix, Style::bold) + "\n");
  }
  const bool healthy = findings.empty() || findings.front().severity == Severity::note;
  print_line(healthy
                 ? styled("No problems found.", Style::good)
                 : counted(findings, Severity::error) + ", " + counted(findings, Severity::warning) + ".");
}

Exit run_doctor(const Invocation& call) {
  const SystemSnapshot snapshot = take_snapshot(call.host, call.store, target_of(call.arguments));
  const Findings findings = diagnose(snapshot);
  (call.arguments.has("--json") ? print_as_json : print_report)(snapshot, findings);
  return !findings.empty() && findings.front().severity == Severity::error ? Exit::check_failed : Exit::done;
}

} // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Show the driver and GPUs, what is wrong with CUDA here, and how to fix it",
          .parameters = {{.name = "PROGRAM",
                          .help = "judge this program or plug-in, without running it",
                          .offer = Offer::files},
                         {.name = "--python",
                          .help = "judge this Python's frameworks, not the active environment's",
                          .value = "EXE",
                          .offer = Offer::files},
                         {.name = "--pid", .help = "judge this running process", .value = "N"},
                         json_option()},
          .run = run_doctor};
}

} // namespace cudaenv
