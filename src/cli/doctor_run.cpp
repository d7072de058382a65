#include "cli/doctor_run.hpp"

#include "doctor/libraries.hpp"
#include "doctor/report.hpp"
#include "doctor/trace/diagnose.hpp"
#include "doctor/trace/failures.hpp"
#include "hook/shells.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace cudaenv {
namespace {

using namespace doctor;

/// NVIDIA's libraries, over all the processes.
struct RunLibraries {
  std::map<Path, Strings> by_folder;
  Strings not_found;
};

void add_once(Strings& names, const std::string& name) {
  if (!contains(names, name)) {
    names.push_back(name);
  }
}

RunLibraries libraries_of(const TracedRun& run) {
  RunLibraries libraries;
  for (const TracedProcess& process : run.processes) {
    for (const TracedLoad& load : process.loads) {
      for (const TracedRequest& request : load.requests) {
        if (load.succeeded && request.is_mapped && is_nvidia_library(leaf_of(request))) {
          const Path file = request.file;
          add_once(libraries.by_folder[real_path(file.parent_path()).value_or(file.parent_path())],
                   file.filename());
        }
      }
    }
    for (const std::string& name : never_found(process)) {
      add_once(libraries.not_found, name);
    }
  }
  return libraries;
}

/// A heading, and below it the names in lines that fit a terminal.
std::string format_group(const std::string& heading, const Strings& names) {
  constexpr std::size_t k_width = 76;
  Strings lines{""};
  for (const std::string& name : names) {
    if (!lines.back().empty() && lines.back().size() + name.size() >= k_width) {
      lines.emplace_back();
    }
    lines.back() += ' ' + printable(name);
  }
  return fmt::format("  {}\n   {}\n", styled(heading, Style::bold, Stream::messages), join(lines, "\n   "));
}

void print_report(const TracedRun& run, const RunDiagnosis& diagnosis) {
  const RunLibraries libraries = libraries_of(run);
  const std::string ending = run.signal != 0
                                 ? fmt::format("was ended by a signal ({})", ::strsignal(run.signal))
                                 : fmt::format("exited with status {}", run.status);
  print_message("\n");
  say(fmt::format("{} {}, and {}", run.command.front(), ending,
                  libraries.by_folder.empty() ? "was not seen to load a CUDA library"
                                              : "loaded these CUDA libraries:"));
  std::string text;
  for (const auto& [folder, names] : libraries.by_folder) {
    text += format_group(folder, names);
  }
  if (!libraries.not_found.empty()) {
    text += format_group("looked for, and not found", libraries.not_found);
  }
  const Findings& findings = diagnosis.findings;
  text += (text.empty() ? "" : "\n") + format_findings(findings, diagnosis.audience, Stream::messages);
  const bool is_unexplained = run.has_failed() && !has_error(findings);
  if (!has_error(findings) && (is_unexplained || libraries.by_folder.empty())) {
    text += "Children that are static or setuid, or that clear their environment, cannot be traced.\n";
  }
  text += is_unexplained
              ? "The trace shows no sure cause of the failure. Give its message to 'cudaenv explain'."
              : format_count(findings, Stream::messages);
  text += '\n';
  print_message(text);
}

/// On one line, the last of stderr, so that it can be told from what the command wrote there.
void print_json_report(const TracedRun& run, const RunDiagnosis& diagnosis) {
  const RunLibraries libraries = libraries_of(run);
  Strings files;
  for (const auto& [folder, names] : libraries.by_folder) {
    for (const std::string& name : names) {
      files.push_back(folder / name);
    }
  }
  Json::Object members{{"schema", 1},
                       {"command", run.command},
                       {"status", run.status},
                       {"signal", run.signal != 0 ? Json{run.signal} : Json{}},
                       {"traced", run.is_traced},
                       {"loaded", files},
                       {"not_found", libraries.not_found}};
  append_all(members, findings_json(diagnosis.findings, diagnosis.audience));
  print_message('\n' + Json(std::move(members)).dump() + '\n');
}

Error start_error(const TracedRun& run, const Host& host) {
  const std::string& name = run.command.front();
  if (run.start_error != ENOENT) {
    errno = run.start_error;
    return file_error("run", name);
  }
  if (contains(name, '/') ? is_file(name) : find_program(name, host.environment).has_value()) {
    return Error{fmt::format("cannot run {}: its interpreter is missing", name),
                 Hint{"check its first line, or that it was built for this kind of machine"}};
  }
  return Error{name + ": command not found", Hint{"check its name, and that PATH has its folder"}};
}

} // namespace

Exit run_and_explain(const Invocation& call) {
  if (call.arguments.rest.empty()) {
    throw Error{"there is no command to run", Hint{"write: cudaenv doctor --run -- COMMAND..."},
                ErrorKind::usage};
  }
  const TracedRun run = run_traced(call.arguments.rest);
  // Whatever becomes of the report, the status stays the command's.
  std::signal(SIGPIPE, SIG_IGN);
  run_main([&] {
    if (run.start_error != 0) {
      throw start_error(run, call.host);
    }
    const auto print_it = call.arguments.has("--json") ? print_json_report : print_report;
    print_it(run, diagnose_run(call.host, call.store, run, typed_syntax(call.host)));
    return Exit::done;
  });
  end_like(run);
}

} // namespace cudaenv
