// The lines of shell start-up files that set variables. They are read as text, never run.
#pragma once

#include "host/host.hpp"

namespace cudaenv::doctor {

struct StartupLine {
  Path file;
  std::size_t line = 0;
  std::string text;
  std::string variable;
  Strings entries;          ///< of its value, with other variables expanded and without its own
  bool keeps_old = false;   ///< the value includes the variable's earlier one
  bool conditional = false; ///< it is indented or follows a test, so it may never run

  /// "/home/u/.bashrc:12: export PATH=..."
  std::string cited() const;
};

/// The machine's files, then the user's, each in its own order.
std::vector<StartupLine> read_startup_files(const Host& host);

/// The last assignment that gives the variable this entry or, for an empty one, that may leave an empty
/// entry.
const StartupLine* find_assignment(const std::vector<StartupLine>& assignments, std::string_view variable,
                                   std::string_view entry);

} // namespace cudaenv::doctor
