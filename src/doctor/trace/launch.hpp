// Running a command as if cudaenv were not there, while the loader writes its log.
#pragma once

#include "doctor/trace/log.hpp"
#include "util/files.hpp"

namespace cudaenv::doctor {

struct TracedRun {
  Strings command;
  int start_error = 0; ///< the errno, if it could not be started
  int status = 0;      ///< as a shell gives it
  int signal = 0;      ///< that ended it

  /// Those that asked for a library of NVIDIA's or failed to load something; no two alike.
  std::vector<TracedProcess> processes;
  bool is_traced = false;    ///< the command's own process left a log
  bool is_partial = false;   ///< the log held more than could be kept
  std::size_t survivors = 0; ///< processes that it left running

  /// A user's interrupt, or a reader that has had enough, is no failure of the command's.
  bool has_failed() const;
};

/// The command shares our files, terminal and process group, and gets the signals that are sent to us. Throws
/// only before it starts.
TracedRun run_traced(const Strings& command);

/// Ends this process as the command ended.
[[noreturn]] void end_like(const TracedRun& run);

} // namespace cudaenv::doctor
