#include "project/formats/readers.hpp"
#include "project/names.hpp"

#include <set>

namespace cudaenv {
namespace {

/// From version 7 a platform may have a name of its own.
std::set<std::string> names_of_target(const MentionReader& reader, const DocumentNode& root) {
  std::set<std::string> names{reader.target.conda_platform()};
  for (const DocumentNode& platform : root["platforms"].children) {
    if (platform["subdir"].text == reader.target.conda_platform()) {
      names.insert(platform["name"].text);
    }
  }
  return names;
}

std::optional<Mention> package_in_pixi_lock(const MentionReader& reader, const DocumentNode& entry) {
  if (entry["conda"]) {
    return conda_package_at(entry["conda"].text);
  }
  std::string_view address = entry["pypi"].text;
  address.remove_prefix(address.starts_with("direct+") ? 7 : 0);
  Mention package;
  const bool is_for_target = take_address(package, address, reader.target);
  package.is_wheel = package.is_wheel && address.size() < entry["pypi"].text.size();
  return is_for_target ? std::optional{package} : std::nullopt;
}

} // namespace

Mentions read_pixi_lock(const MentionReader& reader) {
  const DocumentNode root = parse_yaml(reader.source);
  if (!root["environments"]) {
    reader.source.fail(root.line, "this lock has no 'environments'");
  }
  const std::set<std::string> platforms = names_of_target(reader, root);
  Mentions packages;
  for (const DocumentNode& environment : table_in(reader.source, root["environments"])) {
    const ProjectOption option =
        environment.key == "default"
            ? ProjectOption{}
            : ProjectOption{ProjectOption::Kind::environment, normal_name(environment.key)};
    for (const DocumentNode& platform : table_in(reader.source, environment["packages"])) {
      if (!platforms.contains(platform.key)) {
        continue;
      }
      for (const DocumentNode& entry : list_in(reader.source, platform)) {
        if (const auto package = package_in_pixi_lock(reader, entry)) {
          packages.emplace_back(reader.placed(*package, entry.line)).option = option;
        }
      }
    }
  }
  return packages;
}

} // namespace cudaenv
