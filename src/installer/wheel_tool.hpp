// The user's own pip or uv, with the user's settings and never a project's. Neither is ever given a source
// package to build, and nothing in a wheel is run.
#pragma once

#include "host/host.hpp"
#include "installer/plan/wheels.hpp"
#include "installer/source.hpp"
#include "util/process.hpp"

namespace cudaenv {

struct WheelAnswer {
  std::optional<ListedWheel> wheel;
  std::string complaint; ///< the tool's own words, if it has none
};

class WheelTool {
public:
  /// pip, unless there is only uv or uv has settings of its own. Throws if there is neither.
  static std::unique_ptr<WheelTool> find(const Host& host);

  WheelTool(Strings command, Environment environment);
  WheelTool(const WheelTool&) = delete;
  virtual ~WheelTool() = default;

  virtual std::string name() const = 0;

  /// The newest wheel for this machine. It downloads none, and may run on several threads.
  virtual WheelAnswer newest(const WheelQuery& query) = 0;

  /// Unpacks the wheels into the folder as they would lie in site-packages, and gives them the name, size and
  /// checksum of the files that came.
  virtual void fetch(std::vector<Artifact>& wheels, StagingFolder& site) const = 0;

  void set_patience(Patience patience) { m_patience = patience; }

protected:
  /// The tool with these arguments and --only-binary, started outside any project.
  Process command(const Strings& arguments) const;

private:
  Strings m_command;
  Environment m_environment;
  Patience m_patience = Patience::full;
};

std::unique_ptr<WheelTool> pip_tool(Strings command, Environment environment);
std::unique_ptr<WheelTool> uv_tool(Strings command, Environment environment);

} // namespace cudaenv
