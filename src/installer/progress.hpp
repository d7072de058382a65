#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <string>

namespace cudaenv {

/// How far one download has come. Its thread writes it, and another draws it.
struct Meter {
  enum class Phase { waiting, downloading, retrying, downloaded, unpacking, finished };

  std::string label;
  std::uint64_t total = 0;            ///< bytes; 0 if unknown
  std::atomic<std::uint64_t> done{0}; ///< of those, in this phase
  std::atomic<Phase> phase{Phase::waiting};
};

/// Shows the last lines of what another program said.
void show_excerpt(std::string_view text);

/// As `say`, from any thread, while bars may be on the screen.
void say_above_bars(std::string_view message);

/// A bar for each meter at work and one for the whole, redrawn in place. Nothing without a terminal.
class ProgressBars {
public:
  ProgressBars() = default;
  ProgressBars(const ProgressBars&) = delete;
  ~ProgressBars();

  static bool are_shown();

  void draw(const std::deque<Meter>& meters) const;
  /// One line in their place, for work of which the share that is done is not known.
  void draw_line(const std::string& line) const;
};

} // namespace cudaenv
