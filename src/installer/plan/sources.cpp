#include "installer/plan/sources.hpp"

#include "catalog/install_hints.hpp"
#include "catalog/kinds.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

bool carries(SourceId source, const ComponentKind* kind) {
  switch (source) {
  case SourceId::conda:
    return is_on_conda_forge(kind);
  case SourceId::pip:
    return !kind->packaging.wheels.empty();
  default:
    return has_manifests(kind);
  }
}

bool can_be_advised(SourceId source, const Wanted& wanted) {
  if (wanted.kind == nullptr) {
    return has_nvcc(source, wanted.prefix);
  }
  return wanted.kind == gcc_kind() || (has_source(wanted.kind) && carries(source, wanted.kind));
}

std::string spec_text(const Version& prefix) {
  return prefix.empty() ? "latest" : prefix.text();
}

std::string command_for(const InstallOrder& order, const std::vector<Wanted>& items, const Version& cuda,
                        SourceId source) {
  const bool has_toolkit = items.front().kind == nullptr;
  std::string command = "cudaenv install ";
  command +=
      order.present_is_wheels ? k_wheels : spec_text(has_toolkit ? items.front().prefix : cuda.series());
  for (const Wanted& item : items) {
    if (item.kind != nullptr) {
      command += ' ' + option_for(item.kind, spec_text(item.prefix));
    }
  }
  if (has_toolkit && order.profile != Profile::standard) {
    command += fmt::format(" --profile {}", name_of(order.profile));
  }
  return fmt::format("{} --from {}", command, name_of(source));
}

} // namespace

std::string_view title_of(SourceId source) {
  switch (source) {
  case SourceId::conda:
    return "conda-forge";
  case SourceId::pip:
    return "NVIDIA's wheels";
  default:
    return "NVIDIA's redistributables";
  }
}

bool has_nvcc(SourceId source, const Version& cuda) {
  if (cuda.empty() || source == SourceId::nvidia) {
    return true;
  }
  return cuda.major() >= (source == SourceId::pip ? k_first_nvcc_from_pip : k_first_nvcc_from_conda);
}

std::optional<std::string> why_not_from(SourceId source, const Wanted& wanted) {
  if (wanted.kind != nullptr && !carries(source, wanted.kind)) {
    return fmt::format("{}{} cannot be had from {}", wanted.kind->fits_host ? "a " : "", wanted.kind->title,
                       title_of(source));
  }
  // conda-forge's older toolkits have their libraries, which is of use without nvcc.
  if (wanted.kind == nullptr && source == SourceId::pip && !has_nvcc(source, wanted.prefix)) {
    return fmt::format("{} have no nvcc for CUDA {}", title_of(source), wanted.prefix.text());
  }
  return std::nullopt;
}

std::optional<std::string> command_from_elsewhere(const InstallOrder& order, const Wanted& wanted,
                                                  const Version& cuda) {
  // conda comes first, because a user who asked pip may well be unable to reach NVIDIA's server.
  for (const std::vector<Wanted>& items : {order.wanted, std::vector{wanted}}) {
    for (const SourceId source : {SourceId::conda, SourceId::nvidia, SourceId::pip}) {
      if (!contains(order.sources, source) &&
          std::ranges::all_of(items, [&](const Wanted& item) { return can_be_advised(source, item); })) {
        return command_for(order, items, cuda, source);
      }
    }
  }
  return std::nullopt;
}

} // namespace cudaenv
