// What a running process really has, and has mapped.
#include "catalog/kinds.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"
#include "layout/owner.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

Fix restart(const SystemSnapshot& snapshot) {
  Strings again{"cudaenv", "exec", "--"};
  append_all(again, command_of(snapshot.host, snapshot.running->pid));
  return fix_by(step::Run{{"kill", std::to_string(snapshot.running->pid)}}, step::Run{again});
}

/// What this shell or its start-up files have of CUDA's, and the process lacks.
Strings lost_settings(const SystemSnapshot& snapshot) {
  Strings evidence;
  for (const char* variable : {"LD_LIBRARY_PATH", "PATH", "CUDA_HOME", "CUDA_PATH"}) {
    Strings entries = snapshot.shell.list(variable);
    for (const StartupLine& line : snapshot.startup) {
      if (line.variable == variable && !line.conditional && !snapshot.has_selection()) {
        std::ranges::copy_if(line.entries, std::back_inserter(entries),
                             [&](const std::string& entry) { return !contains(entries, entry); });
      }
    }
    for (const std::string& entry : entries) {
      const bool is_cudas = looks_like_cuda(entry) || owning_root(entry, managed_kinds({})) ||
                            !list_names(entry, "libcudart.").empty() ||
                            !list_names(entry, "libcudnn.").empty();
      if (is_folder(entry) && is_cudas && !contains(snapshot.host.environment.list(variable), entry)) {
        evidence.push_back(fmt::format("its {} lacks {}", variable, entry));
        cite_startup(evidence, snapshot, variable, entry);
      }
    }
  }
  return evidence;
}

bool is_nvidias(const Path& file) {
  return is_nvidia_library(file.filename().native());
}

} // namespace

void check_process(const SystemSnapshot& snapshot, Findings& findings) {
  if (!snapshot.running) {
    return;
  }
  const RunningProcess& process = *snapshot.running;
  if (Strings evidence = lost_settings(snapshot); !evidence.empty()) {
    const bool copes = std::ranges::any_of(
        process.mapped, [](const Path& file) { return is_cuda_library(file.filename().native()); });
    evidence.emplace_back(
        "the loader reads the environment once, at the start: setting it inside the process does nothing");
    findings.push_back({Cause::variable_lost, copes ? Severity::note : Severity::warning,
                        fmt::format("process {} never got this shell's CUDA settings", process.pid), evidence,
                        restart(snapshot)});
  }
  Strings deleted;
  for (const Path& file : process.deleted) {
    if (is_nvidias(file)) {
      deleted.push_back(file.string() + " is mapped, and has since been removed or replaced");
    }
  }
  if (!deleted.empty()) {
    findings.push_back({Cause::process_stale, Severity::warning,
                        fmt::format("process {} runs on libraries that are no longer on disk", process.pid),
                        deleted, restart(snapshot)});
  }
  const Loader& loader = snapshot.processes.front().loader;
  for (const Library& library : loader.libraries()) {
    const Library* const first = loader.loaded(library.linkage.soname);
    if (library.place.via == Via::mapped && is_nvidias(library.real) && first != nullptr &&
        first != &library) {
      findings.push_back({Cause::process_two_copies,
                          Severity::warning,
                          fmt::format("process {} has two copies of {}", process.pid, library.linkage.soname),
                          {first->real.string() + " is mapped", library.real.string() + " is mapped too"},
                          restart(snapshot)});
    }
  }
}

} // namespace cudaenv::doctor
