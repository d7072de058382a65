#pragma once

#include "installer/staging_folder.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

/// A place that toolkits and components come from. It makes a plan, and knows how to unpack that plan's
/// items.
class Source {
public:
  Source() = default;
  Source(const Source&) = delete;
  virtual ~Source() = default;

  /// Installs nothing. Throws, naming a source that can, if it cannot serve the whole order.
  virtual InstallPlan plan(const InstallOrder& order) = 0;

  /// Puts one artifact that has an address, downloaded and checked, into the folder. Runs on several threads.
  virtual void unpack(const PlannedItem& /*item*/, const Artifact& /*artifact*/, const Path& /*file*/,
                      StagingFolder& /*stage*/, Meter& /*meter*/) const {}

  /// Whatever else the folder needs, once all downloads are in it.
  virtual void complete(const PlannedItem& item, StagingFolder& stage) const = 0;
};

/// A source that is asked for releases by their versions.
class ReleaseSource : public Source {
public:
  InstallPlan plan(const InstallOrder& order) final;

private:
  /// "conda-forge"
  virtual std::string title() const = 0;
  virtual bool carries(const ComponentKind* kind) const = 0;
  /// These give the newest release that starts with the wanted numbers.
  virtual PlannedItem plan_toolkit(const Version& wanted, const InstallOrder& order) = 0;
  virtual PlannedItem plan_component(const Wanted& wanted, const Version& cuda,
                                     const std::vector<Version>& capabilities) = 0;
};

} // namespace cudaenv
