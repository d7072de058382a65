#pragma once

#include "host/host.hpp"
#include "installer/source.hpp"

namespace cudaenv {

/// The user's own files: one runfile, or the packages of one component.
class FileSource : public Source {
public:
  explicit FileSource(Host host) : m_host{std::move(host)} {}

  InstallPlan plan(const InstallOrder& order) override;
  void complete(PlannedItem& item, StagingFolder& stage) const override;

private:
  Host m_host;
};

} // namespace cudaenv
