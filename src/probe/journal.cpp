#include "probe/journal.hpp"

#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "probe/library.hpp"
#include "util/write.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <mutex>
#include <set>

namespace cudaenv {
namespace {

int report_fd = STDOUT_FILENO;

/// Made beforehand, because a signal handler may not allocate.
thread_local std::string_view line_for_a_crash;

std::string line_of(const std::string& key, const Json& value) {
  return Json{Json::Object{{key, value}}}.dump() + '\n';
}

void on_crash(int signal) {
  write_all(report_fd, line_for_a_crash);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

} // namespace

void open_journal() {
  // cuDNN prints its complaints on stdout.
  report_fd = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}) {
    std::signal(signal, on_crash);
  }
}

void note(const std::string& key, const Json& value) {
  static std::mutex mutex;
  const std::lock_guard lock{mutex};
  write_all(report_fd, line_of(key, value));
}

void note_new_libraries() {
  Paths loaded;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* paths) {
        static_cast<Paths*>(paths)->emplace_back(object->dlpi_name);
        return 0;
      },
      &loaded);
  static std::mutex mutex;
  static std::set<Path> seen;
  const std::lock_guard lock{mutex};
  for (const Path& path : loaded) {
    const std::string name = path.filename();
    const bool nvidias =
        is_toolkit_library(name) || kind_owning_library(name) != nullptr || library_stem(name) == "libcuda";
    if (nvidias && seen.insert(path).second) {
      note("library", to_json(LoadedLibrary{name, real_path(path).value_or(path)}));
    }
  }
}

bool attempt(Step step, const std::function<std::string()>& work) {
  note("step", to_json(step));
  step.state = Step::State::crashed;
  const std::string crash_line = line_of("step", to_json(step));
  line_for_a_crash = crash_line;
  const auto start = std::chrono::steady_clock::now();
  try {
    step.detail = work();
    step.state = Step::State::ok;
  } catch (const NotSupported& limit) {
    step.state = Step::State::skipped;
    step.detail = limit.what();
  } catch (const Failure& failure) {
    step.state = Step::State::failed;
    step.detail = failure.what();
    step.call = failure.call;
    step.code = failure.code;
  }
  step.ms = std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}.count();
  line_for_a_crash = {};
  note_new_libraries();
  note("step", to_json(step));
  return step.state != Step::State::failed;
}

void skip(Step step, const std::string& reason) {
  step.state = Step::State::skipped;
  step.detail = reason;
  note("step", to_json(step));
}

} // namespace cudaenv
