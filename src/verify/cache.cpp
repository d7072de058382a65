#include "verify/cache.hpp"

#include "host/driver.hpp"
#include "registry/cache.hpp"
#include "util/error.hpp"
#include "util/process.hpp"
#include "util/write.hpp"
#include "verify/plan.hpp"

#include <set>

namespace cudaenv {
namespace {

using namespace std::chrono_literals;

// An entry is these fields and then the files that it rests on, with NUL between: paths hold any other byte.
enum Field : std::size_t {
  format,
  stored_fingerprint,
  stored_verdict,
  stored_at,
  cause,
  gpu,
  first_dependency
};
constexpr std::string_view k_format = "cudaenv verdict 1";
constexpr std::string_view k_separator{"\0", 1};

constexpr auto k_inconclusive_lasts = 10min;

std::chrono::seconds now() {
  return std::chrono::duration_cast<std::chrono::seconds>(
      std::chrono::system_clock::now().time_since_epoch());
}

std::string entry_name(const Host& host, const Activation& activation) {
  const Selection& selection = activation.selection;
  Strings parts{host_name(), host.sysroot, selection.toolkit.root, selection.toolkit.version.text()};
  for (const auto& [kind, component] : selection.components) {
    parts.push_back(component.library);
  }
  // LD_LIBRARY_PATH names the fitted compat library's folder, and the view that holds a fitted compiler.
  // Slurm renumbers a job's GPUs from 0, and a container runtime hides them, so those variables count too.
  for (const char* name :
       {"LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
        "NVIDIA_VISIBLE_DEVICES", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "CUDA_DISABLE_PTX_JIT"}) {
    const auto value = activation.environment.find(name);
    parts.push_back(value ? "=" + *value : "");
  }
  return digest(join(parts, k_separator));
}

} // namespace

CachedVerdict::CachedVerdict(const Host& host, const Store& store, const Activation& activation)
    : m_host{host}, m_store{store}, m_activation{activation}, m_file{store.scratch(host) / "cache/verdicts" /
                                                                     entry_name(host, activation)} {}

std::string CachedVerdict::fingerprint(const Strings& dependencies) const {
  Strings parts{boot_id(m_host), kernel_driver_version(m_host).text(),
                is_present(m_host.system("/dev/nvidiactl")) ? "device" : ""};
  for (const std::string& dependency : dependencies) {
    parts.push_back(change_stamp(dependency));
  }
  return digest(join(parts, k_separator));
}

Strings CachedVerdict::dependencies_of(const Verification& verification) const {
  const Selection& selection = m_activation.selection;
  std::set<std::string> paths{own_path(), m_host.system("/etc/ld.so.cache")};
  for (const LoadedLibrary& library : verification.libraries) {
    paths.insert(library.path);
  }
  // A library that would not load is not among those.
  if (verification.verdict() == Verdict::failed || verification.left_some_unloaded) {
    for (const auto& [name, path] : own_files(selection)) {
      paths.insert(path);
    }
  }
  // A folder's stamp changes when a library is added, or a link is moved.
  for (const Path& folder : library_folders(selection.toolkit)) {
    paths.insert(folder);
  }
  for (const auto& [kind, component] : selection.components) {
    paths.insert(component.library.parent_path());
  }
  if (const auto& compat = m_activation.fit.compat) {
    paths.insert(compat->component.root);
  }
  // Where a driver library could appear: ahead of the present one, or anywhere if there is none.
  for (const Path& folder : loader_folders(m_activation.environment)) {
    paths.insert(folder / "libcuda.so.1");
  }
  if (verification.gpus.empty()) {
    for (const Path& folder : system_driver_folders(m_host)) {
      paths.insert(folder / "libcuda.so.1");
    }
  }
  return {paths.begin(), paths.end()};
}

std::optional<Remembered> CachedVerdict::recall() const {
  const Strings fields = split(read_head(m_file, k_mib), '\0');
  if (fields.size() < first_dependency || fields[format] != k_format) {
    return std::nullopt;
  }
  const auto verdict = parse_verdict(fields[stored_verdict]);
  const auto age = now() - std::chrono::seconds{parse_number(fields[stored_at]).value_or(0)};
  if (!verdict || (verdict == Verdict::inconclusive && age > k_inconclusive_lasts) ||
      fields[stored_fingerprint] != fingerprint({fields.begin() + first_dependency, fields.end()})) {
    return std::nullopt;
  }
  return Remembered{*verdict, std::max(age, 0s), fields[cause], fields[gpu]};
}

void CachedVerdict::remember(const Verification& verification) const {
  const Stage& decisive = verification.decisive();
  const auto before = recall();
  const Strings dependencies = dependencies_of(verification);
  Strings fields{std::string{k_format},
                 fingerprint(dependencies),
                 std::string{name_of(decisive.verdict)},
                 std::to_string(now().count()),
                 decisive.verdict == Verdict::passed ? "" : printable(decisive.detail),
                 verification.gpus.empty() ? "" : printable(verification.gpus.front().name)};
  fields.insert(fields.end(), dependencies.begin(), dependencies.end());
  // A shell may still show the mark of a bad verdict whose fingerprint has since changed.
  const Strings old_fields = split(read_head(m_file, k_mib), '\0');
  const bool was_bad = old_fields.size() > stored_verdict &&
                       is_bad(parse_verdict(old_fields[stored_verdict]).value_or(Verdict::passed));
  const bool is_news = is_bad(decisive.verdict) ? !before || before->verdict != decisive.verdict : was_bad;
  try {
    make_folders(m_file.parent_path());
    sweep_cache(m_file.parent_path());
    write_file(m_file, join(fields, k_separator), Durability::disposable);
    if (is_news) {
      m_store.touch_stamp();
    }
  } catch (const Error&) {
    return; // the verdict itself stands
  }
}

Path CachedVerdict::claim() const {
  return m_file.native() + ".claim";
}

void CachedVerdict::fill(const std::function<Verification()>& probe) const {
  const FileLock lock = FileLock::acquire(claim());
  if (!recall()) {
    remember(probe());
  }
  remove_file(claim());
}

bool CachedVerdict::is_claimed() const {
  return is_present(claim()) && !FileLock::try_acquire(claim());
}

} // namespace cudaenv
