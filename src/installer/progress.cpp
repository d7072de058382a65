#include "installer/progress.hpp"

#include "util/environment.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <mutex>
#include <utility>

namespace cudaenv {
namespace {

using Phase = Meter::Phase;

std::mutex screen;
std::size_t drawn_lines = 0; ///< guarded by `screen`

/// What takes the bars off the screen.
std::string erasure() {
  return drawn_lines == 0 ? "" : fmt::format("\033[{}A\r\033[J", std::exchange(drawn_lines, 0));
}

std::string bar(std::string_view label, std::uint64_t done, std::uint64_t total, std::string_view note) {
  constexpr std::size_t k_width = 24;
  const std::uint64_t percent = total == 0 ? 0 : std::min(done, total) * 100 / total;
  return fmt::format("{:<18} [{:<{}}] {:>3}% {}", label, std::string(percent * k_width / 100, '#'), k_width,
                     percent, note);
}

Strings lines_of(const std::deque<Meter>& meters) {
  Strings lines;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  for (const Meter& meter : meters) {
    const Phase phase = meter.phase;
    // Every byte counts twice: when it is downloaded, and when it is unpacked.
    total += 2 * meter.total;
    done += (phase >= Phase::downloaded ? meter.total : 0) +
            (phase == Phase::finished ? meter.total : meter.done.load());
    if (phase == Phase::downloading || phase == Phase::retrying || phase == Phase::unpacking) {
      const std::string other = phase == Phase::retrying ? "trying again" : "unpacking";
      const std::string note = phase == Phase::downloading ? "downloading, " + human_size(meter.done) : other;
      lines.push_back(bar(meter.label, meter.done, meter.total, note));
    }
  }
  lines.push_back(bar("all", done, total, ""));
  return lines;
}

void redraw(const Strings& lines) {
  if (!ProgressBars::are_shown()) {
    return;
  }
  // A line that wrapped could not be erased.
  winsize window{};
  ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::size_t width = window.ws_col > 0 ? window.ws_col - 1U : 79U;
  const std::lock_guard lock{screen};
  std::string text = erasure();
  for (const std::string& line : lines) {
    text += line.substr(0, width) + '\n';
  }
  drawn_lines = lines.size();
  print_message(text);
}

} // namespace

void show_excerpt(std::string_view text) {
  constexpr std::size_t k_shown = 8;
  const auto lines = split_views(trim(text), '\n');
  const std::lock_guard lock{screen};
  print_message(erasure());
  for (std::size_t i = lines.size() - std::min(lines.size(), k_shown); i < lines.size(); ++i) {
    print_message(fmt::format("  | {}\n", printable(lines[i])));
  }
}

void say_above_bars(std::string_view message) {
  const std::lock_guard lock{screen};
  print_message(erasure());
  say(message);
}

ProgressBars::~ProgressBars() {
  const std::lock_guard lock{screen};
  print_message(erasure());
}

bool ProgressBars::are_shown() {
  static const bool k_shown =
      is_terminal(Stream::messages) && Environment::of_this_process().get("TERM") != "dumb";
  return k_shown;
}

void ProgressBars::draw(const std::deque<Meter>& meters) const {
  redraw(lines_of(meters));
}

void ProgressBars::draw_line(const std::string& line) const {
  redraw({line});
}

} // namespace cudaenv
