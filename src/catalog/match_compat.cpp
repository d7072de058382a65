#include "catalog/match_compat.hpp"

#include <fmt/format.h>

namespace cudaenv {

using Outcome = DriverCure::Outcome;

DriverCure cure_for_framework(const FrameworkNeed& need, const MatchQuestion& question) {
  std::vector<ToolkitOption> options =
      options_for({need}, {.capabilities = question.capabilities, .cudnns = question.cudnns});
  move_to_front(options, [](const ToolkitOption& option) { return option.builds.front().is_default; });
  for (const ToolkitOption& option : options) {
    if (DriverCure cure = find_driver_cure(question.compat, option.cuda); cure.outcome == Outcome::curable) {
      return cure;
    }
  }
  return options.empty() ? DriverCure{} : find_driver_cure(question.compat, options.front().cuda);
}

Strings remarks_on(const DriverCure& cure, const MatchQuestion& question) {
  Strings remarks;
  if (cure.in_use) {
    remarks.push_back(
        fmt::format("driver {} runs CUDA {} through the compat library {} while that CUDA is selected{}",
                    question.driver.text(), cure.cuda.text(), cure.in_use->name,
                    cure.fit == DriverFit::full ? "" : ", but cannot compile its PTX"));
  }
  if (cure.outcome == Outcome::curable || cure.outcome == Outcome::incurable) {
    remarks.push_back(describe(cure));
  }
  if (question.gpu_brand_is_assumed && (cure.in_use || cure.outcome == Outcome::curable)) {
    remarks.emplace_back("a compat library works on data-centre and professional GPUs, and not on a GeForce");
  }
  return remarks;
}

Strings remarks_on_newer_cuda(const Version& cuda, const MatchQuestion& question) {
  std::optional<DriverCure> newest_curable;
  for (const Version& newer : known_toolkits()) {
    if (newer <= cuda || worst_fit(newer, question) != GpuFit::native) {
      continue;
    }
    DriverCure cure = find_driver_cure(question.compat, newer);
    if (cure.outcome == Outcome::in_use) {
      return remarks_on(cure, question);
    }
    if (!newest_curable && cure.outcome == Outcome::curable && cure.library.cuda >= newer) {
      newest_curable = std::move(cure);
    }
  }
  return newest_curable ? remarks_on(*newest_curable, question) : Strings{};
}

} // namespace cudaenv
