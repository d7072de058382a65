#include "model/request.hpp"

namespace cudaenv {

std::optional<Libs> parse_libs(std::string_view text) {
  for (const Libs libs : {Libs::automatic, Libs::toolkit, Libs::off}) {
    if (lowercase(text) == name_of(libs)) {
      return libs;
    }
  }
  return std::nullopt;
}

std::string_view name_of(Libs libs) {
  constexpr std::array k_names{"auto", "toolkit", "off"};
  return k_names.at(static_cast<std::size_t>(libs));
}

const ComponentKind* Choices::first_added_kind() const {
  for (const auto& [kind, spec] : components) {
    if (!kind->paired_unless_named && spec.kind != Spec::Kind::none) {
      return kind;
    }
  }
  return nullptr;
}

std::string describe(const Origin& origin) {
  switch (origin.kind) {
  case Origin::Kind::command_line:
    return "the command line";
  case Origin::Kind::shell:
    return origin.name.empty() ? "CUDAENV_VERSION" : origin.name;
  case Origin::Kind::file:
    return origin.name;
  case Origin::Kind::module:
    return "the module " + origin.name;
  case Origin::Kind::conda:
    return "the conda environment " + origin.name;
  case Origin::Kind::previous_link:
    return "the previous link";
  case Origin::Kind::none:
    break;
  }
  return "system";
}

} // namespace cudaenv
