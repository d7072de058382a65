#pragma once

#include "installer/source.hpp"
#include "installer/wheel_tool.hpp"

namespace cudaenv {

/// NVIDIA's wheels, made into the same folders as its redistributables.
class PipSource : public ReleaseSource {
public:
  /// Throws if the user has neither pip nor uv.
  explicit PipSource(const Host& host) : m_tool{WheelTool::find(host)} {}

  /// The releases of the toolkit, or of a component for that CUDA, newest first.
  std::vector<Version> releases(const Wanted& wanted, const Version& cuda);

  PlannedItem plan_toolkit(const Version& wanted, const InstallOrder& order) override;
  PlannedItem plan_component(const Wanted& wanted, const Version& cuda,
                             const std::vector<Version>& capabilities) override;
  /// The tool is asked for the part's wheels only when they are fetched, and their checksums are compared
  /// then.
  PlannedItem plan_locked(PlannedItem part) override;
  void find_checksums(PlannedItem& item) const override;
  void set_patience(Patience patience) override { m_tool->set_patience(patience); }

  void complete(PlannedItem& item, StagingFolder& stage) const override;

private:
  /// The wheel that names a release's parts.
  Artifact release_wheel(const Version& wanted);
  PlannedItem plan_release(const Artifact& wheel, const InstallOrder& order);
  std::string metadata_of(const Artifact& wheel) const;
  /// Each with its size, if that can be learnt.
  std::vector<WheelAnswer> look_up(const std::vector<WheelQuery>& queries);
  /// Shows the tool's complaint. Throws if that is of an index that cannot be reached.
  Unavailable lacks(const WheelQuery& query, const WheelAnswer& answer) const;

  std::unique_ptr<WheelTool> m_tool;
  std::atomic<bool> m_can_ask_sizes{true};
};

} // namespace cudaenv
