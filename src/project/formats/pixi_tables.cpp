// pixi.toml, and [tool.pixi] of a pyproject.toml.
#include "project/formats/readers.hpp"
#include "project/names.hpp"

#include <set>

namespace cudaenv {
namespace {

/// The default feature, or a named one.
class PixiFeature {
public:
  PixiFeature(const MentionReader& reader, ProjectOption option, PackageIndex index)
      : m_reader{reader}, m_option{std::move(option)}, m_index{std::move(index)} {}

  /// `settings` is the table that has its channels and platforms.
  Mentions read(const DocumentNode& tables, const DocumentNode& settings) {
    if (!read_platforms(settings["platforms"])) {
      return {};
    }
    add_driver(tables["system-requirements"]["cuda"]);
    for (const DocumentNode& channel : list_in(m_reader.source, settings["channels"])) {
      add_channel(m_mentions, m_reader, channel, m_option);
    }
    add_packages(tables);
    for (const DocumentNode& target : table_in(m_reader.source, tables["target"])) {
      if (m_platforms.contains(target.key)) {
        add_packages(target);
      }
    }
    return std::move(m_mentions);
  }

private:
  /// Returns whether the feature is for the target.
  bool read_platforms(const DocumentNode& platforms) {
    bool is_for_target = platforms.children.empty();
    for (const DocumentNode& platform : list_in(m_reader.source, platforms)) {
      const std::string& name = platform["platform"] ? platform["platform"].text : platform.text_or("name");
      if (name.starts_with(m_reader.target.conda_platform()) || !contains(name, '-') ||
          contains_text(name, "cuda")) {
        is_for_target = true;
        m_platforms.insert(platform.text_or("name"));
        add_driver(platform["cuda"]);
      }
    }
    return is_for_target;
  }

  void add_driver(const DocumentNode& cuda) {
    if (cuda) {
      add({.kind = Mention::Kind::driver, .versions = VersionRange::exactly(cuda.text_or("driver"))},
          cuda.line);
    }
  }

  void add(Mention mention, int line) {
    mention.option = m_option;
    m_mentions.push_back(m_reader.placed(std::move(mention), line));
  }

  void add_packages(const DocumentNode& tables) {
    for (const char* key : {"dependencies", "host-dependencies", "build-dependencies"}) {
      for (const DocumentNode& entry : table_in(m_reader.source, tables[key])) {
        Mention package = parse_conda_requirement(normal_name(entry.key) + " " + entry.text_or("version"));
        package.build = entry["build"] ? parse_build_tag(entry["build"].text) : package.build;
        package.index.build = build_of_channel(entry["channel"].text);
        add(std::move(package), entry.line);
      }
    }
    for (const DocumentNode& entry : table_in(m_reader.source, tables["pypi-dependencies"])) {
      Mention package{.name = normal_name(entry.key),
                      .extras = normal_names(entry["extras"]),
                      .versions =
                          m_reader.range(entry.text_or("version"), VersionRange::Dialect::poetry, entry.line),
                      .index = entry["index"] ? m_reader.index_at(entry["index"].text, entry.line) : m_index};
      package.build = parse_build_tag(package.versions.local);
      if (take_address(package, entry["url"].text, m_reader.target)) {
        add(std::move(package), entry.line);
      }
    }
  }

  const MentionReader& m_reader;
  ProjectOption m_option;
  PackageIndex m_index;
  std::set<std::string> m_platforms{m_reader.target.conda_platform(), "linux", "unix"};
  Mentions m_mentions;
};

/// As uv does, pixi asks the extra indexes first.
PackageIndex first_pixi_index(const MentionReader& reader, const DocumentNode& tables,
                              PackageIndex otherwise) {
  const DocumentNode& options = tables["pypi-options"];
  for (const char* key : {"extra-index-urls", "index-url"}) {
    for (const DocumentNode& address : options[key].one_or_many()) {
      if (PackageIndex index = reader.index_at(address.text, address.line); index.build) {
        return index;
      }
    }
  }
  return otherwise;
}

} // namespace

Mentions with_pixi_tables(const MentionReader& reader, const DocumentNode& pixi, Mentions packages) {
  const PackageIndex index = first_pixi_index(reader, pixi, {});
  for (Mention& package : packages) {
    package.index = package.index.build ? package.index : index;
  }
  append_all(packages, PixiFeature{reader, {}, index}.read(pixi, pixi["workspace"] ? pixi["workspace"]
                                                                                   : pixi["project"]));
  const DocumentNode& usual = pixi["environments"]["default"];
  const Strings names = normal_names(usual["features"] ? usual["features"] : usual);
  const std::set<std::string> in_default{names.begin(), names.end()};
  for (const DocumentNode& feature : table_in(reader.source, pixi["feature"])) {
    const ProjectOption option{ProjectOption::Kind::feature, normal_name(feature.key)};
    append_all(packages, PixiFeature{reader, in_default.contains(option.name) ? ProjectOption{} : option,
                                     first_pixi_index(reader, feature, index)}
                             .read(feature, feature));
  }
  return packages;
}

} // namespace cudaenv
