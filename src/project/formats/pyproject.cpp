#include "project/formats/readers.hpp"
#include "project/names.hpp"

namespace cudaenv {
namespace {

void add_requirements(Mentions& packages, const MentionReader& reader, const DocumentNode& list,
                      const ProjectOption& option) {
  for (const DocumentNode& item : list_in(reader.source, list)) {
    if (item["include-group"]) {
      continue; // that group is read under its own name
    }
    if (auto package = reader.requirement(item.text, item.line)) {
      package->option = option ? option : package->option;
      packages.push_back(std::move(*package));
    }
  }
}

bool is_default_group(const DocumentNode& uv, const std::string& group) {
  const DocumentNode& chosen = uv["default-groups"];
  return chosen ? chosen.text == "all" || chosen.has_item(group) : group == "dev";
}

} // namespace

Mentions read_pyproject(const MentionReader& reader, const DocumentNode& root) {
  const DocumentNode& tools = root["tool"];
  const DocumentNode& uv = tools["uv"];
  Mentions packages;
  add_requirements(packages, reader, root["project"]["dependencies"], {});
  add_requirements(packages, reader, uv["dev-dependencies"], {});
  for (const DocumentNode& extra : table_in(reader.source, root["project"]["optional-dependencies"])) {
    add_requirements(packages, reader, extra, {ProjectOption::Kind::extra, normal_name(extra.key)});
  }
  for (const DocumentNode& group : table_in(reader.source, root["dependency-groups"])) {
    const ProjectOption option{ProjectOption::Kind::group, normal_name(group.key)};
    add_requirements(packages, reader, group, is_default_group(uv, group.key) ? ProjectOption{} : option);
  }
  Mentions constraints;
  add_requirements(constraints, reader, uv["constraint-dependencies"], {});
  apply_constraints(packages, constraints);
  packages = with_uv_tables(reader, uv, packages);
  packages = with_poetry_tables(reader, tools["poetry"], std::move(packages));
  return with_pixi_tables(reader, tools["pixi"], std::move(packages));
}

} // namespace cudaenv
