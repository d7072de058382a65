#pragma once

#include "protocol/install_plan.hpp"

#include <future>

namespace cudaenv {

/// While it lives, a terminal shows how far our children have come with these files. conda, pip and uv report
/// progress in no stable form, so it goes by the files that they have open. uv unpacks as it downloads and
/// keeps no such file, so there it shows only the bytes written.
class ToolProgress {
public:
  explicit ToolProgress(const std::vector<Artifact>& files);
  ToolProgress(const ToolProgress&) = delete;

private:
  std::future<void> m_drawing;
  std::promise<void> m_running; ///< is destroyed first, which ends the drawing
};

} // namespace cudaenv
