#include "doctor/bug_report.hpp"

#include "diagnosis/masking.hpp"
#include "doctor/libraries.hpp"
#include "doctor/overview.hpp"
#include "doctor/report.hpp"
#include "host/platform.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

Identity identity_of(const SystemSnapshot& snapshot) {
  Identity identity{.environment = snapshot.shell};
  // A process that is judged may have other variables than this shell.
  for (const auto& [name, value] : snapshot.host.environment.variables()) {
    identity.environment.set(identity.environment.find(name) ? "OTHER_" + name : name, value);
  }
  for (const Environment* environment : {&snapshot.shell, &snapshot.host.environment}) {
    const Path home = (Path{environment->get("HOME")} / "").parent_path();
    append_all(identity.homes, Strings{real_path(home).value_or(home), home});
    append_all(identity.users,
               Strings{environment->get("USER"), environment->get("LOGNAME"), environment->get("SUDO_USER")});
    if (home.parent_path().filename() == "home") {
      identity.users.push_back(home.filename());
    }
  }
  const std::string host = host_name();
  identity.hosts = {host, host.substr(0, host.find('.'))};
  return identity;
}

std::string plain_table(std::vector<Row> rows) {
  for (Row& row : rows) {
    for (Cell& cell : row) {
      cell.style = Style::plain;
    }
  }
  return format_table(rows);
}

std::vector<Row> system_rows(const SystemSnapshot& snapshot, std::string_view release) {
  const Host& host = snapshot.host;
  const std::string system = read_head(host.system("/etc/os-release"), 4 * k_kib);
  const std::string kernel = read_head(host.system("/proc/sys/kernel/osrelease"), k_kib);
  std::vector<Row> rows{
      {{"cudaenv"}, {std::string{release}}},
      {{"System"},
       {fmt::format("{}, {}, kernel {}",
                    replace_all(text_after(system, "PRETTY_NAME=").value_or("Linux"), "\"", ""),
                    Platform::of(host).machine, kernel.empty() ? "unknown" : trim(kernel))}}};
  append_all(rows, overview_rows(snapshot));
  if (snapshot.selection) {
    rows.push_back({{"Selection"},
                    {fmt::format("{}, set by {}", describe(*snapshot.selection),
                                 describe(snapshot.selection->request.origin))}});
  }
  if (snapshot.python) {
    rows.push_back({{"Python"}, {snapshot.python->program}});
  }
  return rows;
}

std::vector<Row> installed_rows(const SystemSnapshot& snapshot) {
  std::vector<Row> rows;
  for (const Toolkit& toolkit : snapshot.installed.toolkits) {
    rows.push_back({{"CUDA " + toolkit.version.text()}, {toolkit.root}});
  }
  for (const Component& component : snapshot.installed.components) {
    rows.push_back({{describe(component)}, {component.root}});
  }
  return rows;
}

/// Those of NVIDIA and of the frameworks, and those that a finding is about. The others may be private.
std::vector<Row> package_rows(const SystemSnapshot& snapshot, const Findings& findings) {
  constexpr std::array k_starts{"nvidia-", "cuda-", "torch",       "triton", "tensorflow",
                                "jax",     "cupy",  "onnxruntime", "numba"};
  std::vector<Row> rows;
  for (const Package& package : snapshot.python ? snapshot.python->packages : std::vector<Package>{}) {
    const auto is_about_it = [&](const Finding& finding) { return contains(finding.about, package.name); };
    if (starts_with_any(package.name, k_starts) || std::ranges::any_of(findings, is_about_it)) {
      rows.push_back(
          {{package.name}, {package.version.text() + (package.local.empty() ? "" : '+' + package.local)}});
    }
  }
  return rows;
}

std::string variable_lines(const Environment& environment) {
  constexpr std::array k_starts{"CUDA", "CUDNN", "NCCL_", "NVCC_", "NVIDIA_", "XLA_", "TRITON_", "LD_"};
  constexpr std::array k_names{"PATH", "CPATH", "LIBRARY_PATH", "CC", "CXX", "VIRTUAL_ENV", "CONDA_PREFIX"};
  std::string lines;
  for (const auto& [name, value] : environment.variables()) {
    // NVIDIA's images list hundreds of driver requirements in NVIDIA_REQUIRE_CUDA, and NCCL_COMM_ID is a
    // host's address.
    if ((starts_with_any(name, k_starts) && !name.starts_with("NVIDIA_REQUIRE") && name != "NCCL_COMM_ID") ||
        contains(k_names, name)) {
      lines += printable(name + '=' + value) + '\n';
    }
  }
  return lines;
}

std::string library_lines(const SystemSnapshot& snapshot) {
  Strings lines;
  for (const SimulatedProcess& process : snapshot.processes) {
    for (const Library& library : process.loader.libraries()) {
      const std::string line = printable(library.real.native()) + '\n';
      if (is_nvidia_library(library.real.filename().native()) && !contains(lines, line)) {
        lines.push_back(line);
      }
    }
  }
  std::ranges::sort(lines);
  return join(lines, "");
}

/// In a fence that nothing inside can close, so that no path is read as Markdown.
std::string block(const std::string& text) {
  std::string fence = "```";
  while (contains_text(text, fence)) {
    fence += '`';
  }
  return fmt::format("{0}text\n{1}{0}\n", fence, text);
}

} // namespace

std::string bug_report(const SystemSnapshot& snapshot, const Findings& findings, std::string_view release) {
  const Identity identity = identity_of(snapshot);
  const auto masked_block = [&](const std::string& text) { return block(masked(text, identity)); };
  const auto folded = [&](const char* title, const std::string& text) {
    return text.empty() ? ""
                        : fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title,
                                      masked_block(text));
  };
  const std::string found = format_findings(findings, audience_of(snapshot, Syntax::sh), std::nullopt) +
                            format_count(findings, std::nullopt) + '\n';
  return "### CUDA set-up\n\n" + masked_block(plain_table(system_rows(snapshot, release))) +
         "\n### Findings\n\n" + masked_block(found) +
         folded("Installed toolkits and components", plain_table(installed_rows(snapshot))) +
         folded("Python packages", plain_table(package_rows(snapshot, findings))) +
         folded("Variables", variable_lines(snapshot.host.environment)) +
         folded("CUDA libraries that would load", library_lines(snapshot));
}

} // namespace cudaenv::doctor
