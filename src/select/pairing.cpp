#include "select/pairing.hpp"

#include "layout/cudnn_files.hpp"
#include "layout/recognise.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Newest first. Among equals, one inside the toolkit comes before the others.
std::vector<Cudnn> all_cudnns(const Selection& selection, const Entries& entries) {
  std::vector<Cudnn> all = selection.bundled;
  for (const Cudnn& cudnn : entries.cudnns) {
    if (std::ranges::find(selection.bundled, cudnn.name, &Cudnn::name) == selection.bundled.end()) {
      all.push_back(cudnn);
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Cudnn::version);
  return all;
}

template <typename Predicate>
std::optional<Cudnn> first_available(const std::vector<Cudnn>& cudnns, Predicate wanted) {
  const auto found =
      std::ranges::find_if(cudnns, [&](const Cudnn& cudnn) { return wanted(cudnn) && is_available(cudnn); });
  return found != cudnns.end() ? std::optional{*found} : std::nullopt;
}

} // namespace

std::vector<Cudnn> bundled_cudnns(const Toolkit& toolkit, const Entries& entries) {
  // Among wheels, cuDNN has a folder of its own, nvidia/cudnn.
  const Path wheels = toolkit.root.filename() == "nvidia" ? toolkit.root : toolkit.root.parent_path();
  std::vector<Cudnn> cudnns = recognise_cudnns(toolkit.layout == "pip" ? wheels / "cudnn" : toolkit.root);
  for (Cudnn& cudnn : cudnns) {
    const auto known = std::ranges::find(entries.cudnns, cudnn.library, &Cudnn::library);
    const bool registered = known != entries.cudnns.end() && known->version == cudnn.version;
    cudnn.name = registered ? known->name : fmt::format("cudnn-{}-bundled", cudnn.version.text());
    cudnn.cuda = registered ? known->cuda : Version{};
  }
  return cudnns;
}

bool is_available(const Cudnn& cudnn) {
  // A wheel's file names stay the same through an upgrade; only its header tells.
  return is_file(cudnn.library) &&
         (cudnn.library.native().ends_with(cudnn.version.text()) ||
          cudnn_header_version(read_head(cudnn.header, 8 * k_kib)).value_or(cudnn.version) == cudnn.version);
}

std::optional<Cudnn> pair_cudnn(const Selection& selection, const Entries& entries) {
  const Request& request = selection.request;
  const Version& cuda = selection.toolkit.version;
  const auto suits = [&](const Cudnn& cudnn) {
    return !cudnn.cuda.empty() && is_built_for(cudnn.cuda, cuda);
  };
  const auto may_suit = [&](const Cudnn& cudnn) { return cudnn.cuda.empty() || suits(cudnn); };
  std::vector<Cudnn> all = all_cudnns(selection, entries);
  if (!request.cudnn) {
    auto inside = first_available({selection.bundled.rbegin(), selection.bundled.rend()}, may_suit);
    return inside ? inside : first_available(all, suits);
  }

  const Spec& spec = *request.cudnn;
  if (spec.kind == Spec::Kind::none) {
    return std::nullopt;
  }
  Strings installed;
  for (const Cudnn& cudnn : all) {
    if (may_suit(cudnn) && is_available(cudnn) && !contains(installed, cudnn.version.text())) {
      installed.push_back(cudnn.version.text());
    }
  }
  const bool by_name = std::ranges::find(all, spec.text, &Cudnn::name) != all.end();
  std::erase_if(all, [&](const Cudnn& cudnn) {
    return by_name ? cudnn.name != spec.text
                   : spec.kind != Spec::Kind::latest &&
                         (spec.kind != Spec::Kind::version || !cudnn.version.starts_with(spec.version));
  });
  if (auto cudnn = first_available(all, suits)) {
    return cudnn;
  }
  if (auto cudnn = first_available(all, may_suit)) { // of unknown build: the probe will tell
    return cudnn;
  }

  const std::string series = cuda.series().text();
  const auto other = first_available(all, [](const Cudnn&) { return true; });
  const std::string cause = other ? fmt::format("cuDNN {} is built for CUDA {}, not {}",
                                                other->version.text(), other->cuda.text(), series)
                                  : fmt::format("cuDNN {} is not installed", spec.shown());
  throw Error{fmt::format("{} (requested by {}); installed for CUDA {}: {}", cause, request.origin, series,
                          installed.empty() ? "none" : join(installed, ", ")),
              Hint{spec.kind == Spec::Kind::name
                       ? "'cudaenv list' shows the names"
                       : fmt::format("run 'cudaenv install {} --cudnn {}'", series, spec.shown())}};
}

} // namespace cudaenv
