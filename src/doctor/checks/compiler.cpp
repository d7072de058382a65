// The host compiler or the C library is too new for nvcc.
#include "fit/compiler.hpp"
#include "doctor/checks.hpp"
#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

constexpr std::string_view k_settles = "'cudaenv verify --full' settles it, by compiling a small .cu file";

/// Whether someone has already told nvcc which compiler to take, or not to mind.
bool is_redirected(const SystemSnapshot& snapshot, const Toolkit& toolkit) {
  const std::string flags =
      snapshot.variable("NVCC_PREPEND_FLAGS") + " " + snapshot.variable("NVCC_APPEND_FLAGS");
  return contains_text(flags, "-ccbin") || contains_text(flags, "compiler-bindir") ||
         contains_text(flags, "allow-unsupported-compiler") ||
         (!snapshot.variable("NVCC_CCBIN").empty() && toolkit.version >= Version{12, 5}) ||
         (toolkit.parts.standard && is_program(toolkit.root / "bin/gcc")); // Arch links one beside nvcc
}

void check_gcc(const SystemSnapshot& snapshot, const Toolkit& toolkit, Severity severity,
               Findings& findings) {
  const auto limit = gcc_limit(toolkit);
  const CompilerFit fit =
      fit_compiler(snapshot.host, snapshot.store,
                   {.cuda = toolkit.version, .limit = limit, .registered = snapshot.registered.components},
                   Caching::read_only);
  const auto& gcc = fit.usual;
  if (!gcc || !limit || gcc->major <= *limit || is_redirected(snapshot, toolkit)) {
    return;
  }
  const auto& substitute = fit.substitute;
  if (substitute && snapshot.has_selection()) {
    return; // the selection's view puts it first for nvcc
  }
  Strings evidence{fmt::format("nvcc calls {}", gcc->gcc.string())};
  if (const auto header = find_in(toolkit.parts.headers, "crt/host_config.h")) {
    evidence.push_back("the limit is in " + header->string());
  }
  if (!snapshot.variable("CC").empty() || !snapshot.variable("CXX").empty()) {
    evidence.emplace_back("nvcc ignores CC and CXX");
  }
  evidence.emplace_back(k_settles);
  const std::string use = use_command(snapshot, toolkit.version.series());
  findings.push_back({"compiler-too-new", severity,
                      fmt::format("nvcc {} takes GCC up to {}, and the default is GCC {}",
                                  toolkit.version.series().text(), *limit, gcc->major),
                      evidence,
                      substitute ? use : fmt::format("sudo apt install g++-{} && {}", *limit, use)});
}

/// From the headers that a build would use, else from the library itself.
Version glibc_version(const SystemSnapshot& snapshot) {
  const std::string features =
      replace_all(read_head(snapshot.host.system("/usr/include/features.h"), k_mib), "\t", " ");
  for (const std::string_view line : split_views(features, '\n')) {
    if (const auto minor = line.starts_with("#define")
                               ? parse_number(text_after(line, " __GLIBC_MINOR__ ").value_or(""))
                               : std::nullopt) {
      return {2, static_cast<int>(*minor)};
    }
  }
  Version newest;
  for (const Path& folder : default_library_folders(snapshot.host.sysroot)) {
    const auto libc = ElfFile::open(folder / "libc.so.6");
    if (!libc) {
      continue;
    }
    for (const std::string_view name : libc->defined_versions()) {
      newest = std::max(newest,
                        Version::parse(text_after(name, "GLIBC_").value_or("")).value_or(Version{}).series());
    }
  }
  return newest;
}

/// glibc declares each new function of C23 noexcept, and a header that declared it first without then
/// clashes.
void check_glibc(const SystemSnapshot& snapshot, const Toolkit& toolkit, Severity severity,
                 Findings& findings) {
  struct Clash {
    const char* function;
    Version glibc;
    Version mended; ///< a toolkit whose header is known to agree
  };
  const auto header = find_in(toolkit.parts.headers, "crt/math_functions.h");
  const bool has_own_libc = !glob_paths(toolkit.root, "*-conda-linux-gnu/sysroot").empty();
  const Version glibc = has_own_libc ? Version{} : glibc_version(snapshot);
  for (const Clash& clash : {Clash{"rsqrt", {2, 42}, {13, 2}}, Clash{"sinpi", {2, 41}, {13, 0}},
                             Clash{"cospi", {2, 41}, {13, 0}}}) {
    const std::string declaration = fmt::format(" {}(double x);", clash.function);
    if (glibc >= clash.glibc &&
        (header ? contains_text(read_head(*header, 4 * k_mib), declaration) : toolkit.version.major() < 13)) {
      findings.push_back({"glibc-too-new",
                          severity,
                          fmt::format("the math headers of CUDA {} clash with glibc {}",
                                      toolkit.version.series().text(), glibc.text()),
                          {fmt::format("{} declares {} without noexcept, and glibc from {} on with it",
                                       header.value_or(Path{"crt/math_functions.h"}).string(), clash.function,
                                       clash.glibc.text()),
                           std::string{k_settles}},
                          use_command(snapshot, clash.mended)});
      return;
    }
  }
}

} // namespace

void check_compiler(const SystemSnapshot& snapshot, Findings& findings) {
  const std::optional<Toolkit>& toolkit =
      snapshot.nvcc && snapshot.nvcc->toolkit ? snapshot.nvcc->toolkit : snapshot.toolkit;
  // Debian's nvcc is a script that brings a compiler of its own.
  if (!toolkit || !toolkit->compiler || toolkit->layout == Layout::debian || !snapshot.may_build()) {
    return;
  }
  // Where a framework is judged, it runs all the same.
  const Severity severity =
      snapshot.judges_environment() && snapshot.processes.size() == 1 ? Severity::error : Severity::warning;
  check_gcc(snapshot, *toolkit, severity, findings);
  check_glibc(snapshot, *toolkit, severity, findings);
}

} // namespace cudaenv::doctor
