#include "installer/tool_progress.hpp"

#include "installer/progress.hpp"
#include "installer/watchdog.hpp"
#include "lock/artifact_names.hpp"

#include <fmt/format.h>

#include <set>

namespace cudaenv {
namespace {

/// The meters of the files that a tool has to download.
class Downloads {
public:
  explicit Downloads(const std::vector<Artifact>& files) {
    for (const Artifact& file : files) {
      if (!file.cached && !file.name.empty()) {
        m_names.push_back(file.name);
        meters.emplace_back().label = file.package;
        meters.back().total = file.size;
      }
    }
  }

  void look_at(const std::vector<pid_t>& processes) {
    for (const pid_t process : processes) {
      for (const Path& descriptor : glob_paths(fmt::format("/proc/{}/fd", process), "*")) {
        if (const Path file = read_link(descriptor).value_or(Path{});
            starts_with_any(file.filename().native(), m_names)) {
          m_folders.insert(file.parent_path());
        }
      }
    }
    // pip fetches one after the other, each into a folder of its own, and a small one can pass unseen.
    for (const Path& folder : std::set{m_folders}) {
      if (folder.filename().native().starts_with("pip-unpack-")) {
        std::ranges::copy(glob_paths(folder.parent_path(), "pip-unpack-*"),
                          std::inserter(m_folders, m_folders.end()));
      }
    }
    for (std::size_t i = 0; i < meters.size(); ++i) {
      for (const Path& folder : m_folders) {
        update(meters[i], folder, m_names[i]);
      }
    }
  }

  bool have_begun() const { return !m_folders.empty(); }

  std::deque<Meter> meters;

private:
  static void update(Meter& meter, const Path& folder, const std::string& name) {
    const Strings package = conda_fields(name);
    if (!package.empty() && is_file(folder / join(package, "-") / "info/repodata_record.json")) {
      meter.phase = Meter::Phase::finished;
    }
    for (const char* ending : {"", ".partial"}) {
      std::error_code absent;
      const std::uint64_t size = std::filesystem::file_size(folder / (name + ending), absent);
      if (!absent && size > 0 && meter.phase < Meter::Phase::downloaded) {
        const bool is_whole = size == meter.total;
        meter.done = is_whole ? 0 : size;
        meter.phase = is_whole ? Meter::Phase::downloaded : Meter::Phase::downloading;
      }
    }
  }

  Strings m_names;
  std::set<Path> m_folders;
};

void draw_until(const std::future<void>& finished, const std::vector<Artifact>& files) {
  const ProgressBars bars;
  Downloads downloads{files};
  std::int64_t written = 0;
  while (finished.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout) {
    const Activity activity = measure_children();
    downloads.look_at(activity.processes);
    written = std::max(written, activity.written);
    if (downloads.have_begun()) {
      bars.draw(downloads.meters);
    } else {
      bars.draw_line(human_size(written) + " written so far");
    }
  }
}

} // namespace

ToolProgress::ToolProgress(const std::vector<Artifact>& files) {
  if (ProgressBars::are_shown()) {
    m_drawing = std::async(std::launch::async, draw_until, m_running.get_future(), files);
  }
}

} // namespace cudaenv
