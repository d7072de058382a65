#include "installer/source.hpp"

#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "installer/plan/releases.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

void warn_if_unrunnable(const PlannedItem& item, const InstallOrder& order) {
  if (item.kind == cudnn_kind() && drops_a_gpu(item.version, item.toolkit, order.capabilities)) {
    warn(fmt::format("cuDNN {} has dropped this GPU, and will not run on it", item.version.text()));
  }
  Driver driver{.version = order.driver};
  for (const Version& capability : order.capabilities) {
    driver.gpus.push_back({.capability = capability});
  }
  if (const RunStatus status = run_status(item.version, driver); item.kind == nullptr && cannot_run(status)) {
    warn(fmt::format("CUDA {} can build here, but not run ({}); 'cudaenv match' names one that can",
                     item.version.text(), describe(status, item.version)));
  }
}

} // namespace

InstallPlan ReleaseSource::plan(const InstallOrder& order) {
  InstallPlan items;
  Version cuda = order.present_cuda;
  for (const Wanted& wanted : order.wanted) {
    if (wanted.kind == nullptr) {
      cuda = items.emplace_back(plan_toolkit(wanted.prefix, order)).version;
    } else if (carries(wanted.kind)) {
      items.push_back(plan_component(wanted, cuda, order.capabilities));
    } else {
      const Spec spec = wanted.prefix.empty() ? *Spec::parse("latest") : Spec::of(wanted.prefix);
      throw Error{
          fmt::format("{} cannot be had from {}, so nothing was installed", wanted.kind->title, title()),
          Hint{how_to_get(wanted.kind, spec, cuda)}};
    }
  }
  for (const PlannedItem& item : items) {
    warn_if_unrunnable(item, order);
  }
  return items;
}

} // namespace cudaenv
