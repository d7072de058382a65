#include "catalog/getting.hpp"

#include "catalog/kinds.hpp"
#include "model/component.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// gcc needs no option: it comes from conda-forge whatever the source of the rest.
bool needs_from_conda(const ComponentKind* kind) {
  return kind != gcc_kind() && !has_manifests(kind) && is_on_conda_forge(kind);
}

} // namespace

std::string option_for(const ComponentKind* kind, const std::string& spec) {
  if (kind->fits_host && spec == "latest") {
    return "--with " + kind->key; // any that fits
  }
  return kind == cudnn_kind() ? "--cudnn " + spec : fmt::format("--with {}={}", kind->key, spec);
}

std::optional<std::string> install_command_for(const ComponentKind* kind, const Spec& spec,
                                               const Version& cuda) {
  if (!has_source(kind)) {
    return std::nullopt;
  }
  return fmt::format("cudaenv install {} {}{}", cuda.series().text(), option_for(kind, spec.shown()),
                     needs_from_conda(kind) ? " --from conda" : "");
}

std::string install_options_for(const ByKind<Spec>& components) {
  std::string options;
  bool needs_conda = false;
  for (const auto& [kind, spec] : components) {
    options += ' ' + option_for(kind, spec.shown());
    needs_conda = needs_conda || (spec.kind != Spec::Kind::none && needs_from_conda(kind));
  }
  return needs_conda ? options + " --from conda" : options;
}

std::string install_command_for(const Request& request) {
  return "cudaenv install " + request.cuda.shown() + install_options_for(request.components);
}

std::string install_command_for_whole(const Toolkit& partial) {
  std::string_view source;
  if (partial.layout == Layout::conda && partial.version.major() >= k_first_nvcc_from_conda) {
    source = " --from conda";
  } else if (partial.layout == Layout::redist && partial.root.native().ends_with("-pip")) {
    source = " --from pip";
  }
  return fmt::format("cudaenv install {} --profile default{}", partial.version.series().text(), source);
}

std::string how_to_get_file(const ComponentKind* kind, const Version& cuda) {
  if (kind->fits_host) {
    return fmt::format("get one as {} says, and run 'cudaenv add FOLDER'", kind->packaging.download_page);
  }
  const std::string wheel = replace_all(kind->packaging.wheels.front(), "*", std::to_string(cuda.major()));
  return fmt::format(
      "download its archive for CUDA {} from {}, or the wheel {}, and run 'cudaenv install FILE'",
      build_serving(cuda).text(), kind->packaging.download_page, replace_all(wheel, "_", "-"));
}

std::string how_to_get(const ComponentKind* kind, const Spec& spec, const Version& cuda) {
  const auto command = install_command_for(kind, spec, cuda);
  return command ? fmt::format("run '{}'", *command) : how_to_get_file(kind, cuda);
}

} // namespace cudaenv
