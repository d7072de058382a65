// The environment is lost: what the start-up files set does not arrive.
#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"
#include "layout/owner.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

bool has_entry(const SystemSnapshot& snapshot, std::string_view variable, const std::string& folder) {
  return std::ranges::any_of(snapshot.host.environment.list(variable),
                             [&](const std::string& entry) { return real_path(entry) == real_path(folder); });
}

/// The last line after `line` that sets its variable anew, and leaves the folder out.
const StartupLine* overwriter_of(const SystemSnapshot& snapshot, const StartupLine& line,
                                 const std::string& folder) {
  const StartupLine* overwriter = nullptr;
  for (const StartupLine* later = &line + 1; later != snapshot.startup.data() + snapshot.startup.size();
       ++later) {
    if (later->variable == line.variable && !later->conditional) {
      if (contains(later->entries, folder)) {
        overwriter = nullptr;
      } else if (!later->keeps_old) {
        overwriter = later;
      }
    }
  }
  return overwriter;
}

/// Whether the folder has a library that a process asks for, or could, and does not find.
bool is_wanted(const SystemSnapshot& snapshot, const Path& folder) {
  return std::ranges::any_of(list_names(folder, "lib"), [&](const std::string& name) {
    return is_cuda_library(name) && !version_in_name(name).empty() &&
           std::ranges::any_of(snapshot.processes, [&](const SimulatedProcess& process) {
             const auto is_asked_for = [&](const Lookup& lookup) {
               return lookup.name == name && lookup.found == nullptr;
             };
             return process.kind == SimulatedProcess::Kind::environment
                        ? version_in_name(name).size() <= 2 && process.loader.places(name, nullptr).empty()
                        : std::ranges::any_of(process.loader.lookups(), is_asked_for);
           });
  });
}

/// Returns whether it explained the loss of a library folder.
bool check_startup_lines(const SystemSnapshot& snapshot, Findings& findings) {
  bool explained = false;
  for (const StartupLine& line : snapshot.startup) {
    const bool is_libraries = line.variable == "LD_LIBRARY_PATH";
    if (line.conditional || !(is_libraries || line.variable == "PATH")) {
      continue;
    }
    for (const std::string& folder : line.entries) {
      if (!(looks_like_cuda(folder) || owning_root(folder, managed_kinds({}))) || !is_folder(folder) ||
          has_entry(snapshot, line.variable, folder)) {
        continue;
      }
      const bool is_missed = is_libraries ? is_wanted(snapshot, folder) : !snapshot.nvcc;
      const StartupLine* const overwriter = overwriter_of(snapshot, line, folder);
      Finding finding{
          .cause = Cause::variable_lost,
          .severity = is_missed ? Severity::warning : Severity::note,
          .summary = fmt::format("a start-up file puts {} on {}, but it is not there", folder, line.variable),
          .evidence = {"set at " + line.cited(), "sudo, cron, an IDE and a notebook server do not read that "
                                                 "file, nor does a shell that is older than the line"},
          .fix = prepend_entry(line.variable, folder)};
      if (overwriter != nullptr) {
        finding.cause = Cause::startup_overwrites;
        finding.summary = fmt::format("a start-up line overwrites {}, and loses {}", line.variable, folder);
        finding.evidence = {
            "set at " + line.cited(), "lost at " + overwriter->cited(),
            fmt::format("'echo \"export ...${}\" >> FILE' writes such a line: the quotes expand it too early",
                        line.variable)};
        finding.fix = fix_by(step::AppendToStartup{overwriter->file, {line.variable, folder}}) + finding.fix;
      }
      explained = explained || is_libraries;
      findings.push_back(std::move(finding));
    }
  }
  return explained;
}

void check_toolkit_libraries(const SystemSnapshot& snapshot, Findings& findings) {
  const auto& lookups = snapshot.processes.back().loader.lookups();
  const auto runtime = std::ranges::find_if(
      lookups, [](const Lookup& lookup) { return lookup.name.starts_with("libcudart."); });
  const Paths folders = library_folders(*snapshot.toolkit);
  if (runtime == lookups.end() || runtime->found != nullptr || folders.empty() ||
      !is_file(folders.front() / runtime->name)) {
    return;
  }
  Finding finding{
      .cause = Cause::toolkit_unreachable,
      // nvcc links the runtime statically, and CMake and wheels write search paths.
      .severity = Severity::note,
      .summary = fmt::format(
          "the loader does not search {}, so only programs with a search path of their own find CUDA {}",
          folders.front().string(), snapshot.toolkit->version.text()),
      .evidence = {runtime->name + " is neither on LD_LIBRARY_PATH nor in the loader cache"},
      .fix = with_library_folders(snapshot, mend_toolkit(snapshot.toolkit->version.series()))};
  // Someone who set the variable for CUDA meant the libraries to be found.
  for (const std::string& entry : snapshot.host.environment.list("LD_LIBRARY_PATH")) {
    const StartupLine* const line = find_assignment(snapshot.startup, "LD_LIBRARY_PATH", entry);
    if (is_within(real_path(entry).value_or(Path{}), snapshot.toolkit->root) ||
        (line != nullptr && !line->keeps_old)) {
      finding.severity = Severity::warning;
      finding.evidence.push_back(line != nullptr ? "set at " + line->cited()
                                                 : "LD_LIBRARY_PATH has only " + entry);
      break;
    }
  }
  findings.push_back(std::move(finding));
}

} // namespace

void check_lost(const SystemSnapshot& snapshot, Findings& findings) {
  if (snapshot.has_selection() || snapshot.running) {
    // A selection sets other toolkits' folders aside on purpose, and a process is compared with this shell.
    return;
  }
  if (!check_startup_lines(snapshot, findings) && snapshot.judges_environment() && snapshot.toolkit) {
    check_toolkit_libraries(snapshot, findings);
  }
}

} // namespace cudaenv::doctor
