// Reading what glibc's loader writes under LD_DEBUG=libs,files. Pure.
#pragma once

#include "util/text.hpp"

#include <map>

namespace cudaenv::doctor {

/// The loader looked for one library. It says nothing of those that it has already.
struct TracedRequest {
  std::string name;
  std::string user; ///< the file that needs or opens it, or the program's argv[0]
  std::string file; ///< the last one that was tried
  bool is_mapped = false;
  bool is_unloaded = false; ///< again, after a failure or by dlclose

  bool operator==(const TracedRequest&) const = default;
};

struct SymbolError {
  std::string user;    ///< the file that imports it
  std::string symbol;  ///< or the version, such as GLIBC_2.38
  std::string library; ///< for a version: the file that lacks it

  bool operator==(const SymbolError&) const = default;
};

/// A program's start, or one dlopen, with all that it needed. It succeeds or fails as a whole.
struct TracedLoad {
  bool is_start = false;
  bool succeeded = false;
  std::vector<TracedRequest> requests; ///< never empty; a dlopen's own comes first
  std::optional<SymbolError> error;

  /// The request that it failed at, unless it succeeded or failed at a symbol.
  const TracedRequest* unmet() const;

  bool operator==(const TracedLoad&) const = default;
};

/// One program in one process. A child that was only forked starts with its parent's loads.
struct TracedProcess {
  std::string program;  ///< its argv[0]
  Strings library_path; ///< the folders of its LD_LIBRARY_PATH, without the loader's default ones
  std::vector<TracedLoad> loads;

  /// A lookup that failed as the last thing that it did: a call through a lazy binding, or a harmless dlsym.
  std::optional<SymbolError> last_error;

  bool operator==(const TracedProcess&) const = default;
};

/// Takes one file of the log, in pieces of any size. Its memory is bounded: it stops when it has kept too
/// much.
class TraceParser {
public:
  void feed(std::string_view bytes);

  /// Whether it stopped before the end.
  bool is_full() const;

  const std::vector<TracedProcess>& processes() const { return m_processes; }

private:
  void read_line(std::string_view line);
  void read_request(std::int64_t pid, std::string_view name, std::string_view event);
  TracedProcess* process_of(std::int64_t pid);
  void begin_process(std::int64_t pid, TracedProcess process);

  std::vector<TracedProcess> m_processes;
  std::map<std::int64_t, std::size_t> m_current; ///< what each process number runs now
  std::size_t m_newest_program = 0;              ///< the last to start; forks write to their parent's file
  std::string m_line;
  std::size_t m_kept = 0; ///< roughly, in bytes
};

} // namespace cudaenv::doctor
