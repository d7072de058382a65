#include "catalog/frameworks.hpp"

#include "catalog/table.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Libraries = FrameworkBuild::Libraries;

const Table& table() {
  static const Table k_table{
#include "embedded/frameworks.tsv.inc"
  };
  return k_table;
}

Libraries parse_libraries(std::string_view text) {
  return enum_named<Libraries>(std::array{"system", "extra", "own"}, text).value_or(Libraries::system);
}

FrameworkBuild build_of(const Table::Row& row) {
  const std::string_view cuda = row["cuda"];
  const bool floor = cuda.starts_with(">=");
  return {.name = std::string{row["build"]},
          .cuda = *Version::parse_prefix(cuda.substr(floor ? 2 : 0)),
          .takes_later = floor || cuda.ends_with('+'),
          .tested = !floor,
          .cudnn = row.version("cudnn"),
          .libraries = parse_libraries(row["libs"]),
          .min_capability = row.version("min_cc"),
          .is_default = row["default"] == "yes"};
}

bool covers(const Table::Row& row, const FrameworkRelease& release) {
  const Version last = row.version("last");
  return row["framework"] == name_of(release.framework) &&
         (release.version.empty()
              ? !release.build.empty()
              : row.version("first") <= release.version && release.version.first(last.size()) <= last);
}

/// The build that a release's own files describe, where the table has no such row.
FrameworkBuild stated_build(const FrameworkRelease& release) {
  const Version cuda{release.cuda.major(), release.cuda.minor()};
  const bool own = release.traits().always_brings_libraries;
  const Libraries otherwise = reads_wheels(release) ? Libraries::extra : Libraries::system;
  return {.name = release.build,
          .cuda = cuda,
          .takes_later = !own && (release.cuda.size() < 2 || cuda > Version{11, 0}),
          .tested = release.cuda.size() >= 2,
          .libraries = own ? Libraries::own : otherwise};
}

bool agrees_with_files(const FrameworkBuild& build, const FrameworkRelease& release) {
  return release.cuda.empty() || (build.tested ? build.cuda.starts_with(release.cuda.series())
                                               : build.cuda.major() == release.cuda.major());
}

/// "cuda12" of "cuda12_local" and "cuda12.cudnn89"; empty for an extra such as "and-cuda".
std::string build_named(std::string_view tag) {
  return tag.starts_with("cu") && std::ranges::any_of(tag, is_digit)
             ? std::string{tag.substr(0, tag.find_first_of("-.,]"))}
             : "";
}

} // namespace

bool FrameworkBuild::takes_cuda(const Version& toolkit) const {
  return toolkit.major() == cuda.major() &&
         (toolkit.minor() == cuda.minor() || (takes_later && toolkit.minor() > cuda.minor()));
}

bool FrameworkBuild::takes_cudnn(const Version& version) const {
  return cudnn.empty() || (version.major() == cudnn.major() && version >= cudnn);
}

std::string_view name_of(Framework framework) {
  return traits_of(framework).package;
}

std::string title_of(const FrameworkRelease& release) {
  const std::string& which = release.version.empty() ? release.build : release.version.text();
  return release.traits().title + (which.empty() ? "" : " " + which);
}

FrameworkRelease parse_requirement(std::string_view text) {
  const std::string spelled = replace_all(lowercase(trim(text)), "_", "-");
  const std::string_view whole = spelled;
  const std::size_t equals = std::min(whole.find('='), whole.size());
  const std::size_t bracket = std::min(whole.find('['), equals);
  std::string_view package = trim(whole.substr(0, bracket));
  FrameworkRelease release;
  release.build = build_named(whole.substr(bracket, equals - bracket).substr(bracket < equals ? 1 : 0));
  if (package.starts_with("cupy-cuda")) {
    release.build = package.substr(5);
    package = "cupy";
  }
  const auto traits = std::ranges::find_if(all_frameworks(), [&](const FrameworkTraits& known) {
    return package == known.package || package == known.alias;
  });
  if (traits == all_frameworks().end()) {
    throw Error{fmt::format("unknown framework '{}'", text),
                Hint{"write NAME==VERSION, with tensorflow, torch, jax, onnxruntime or cupy"},
                ErrorKind::usage};
  }
  release.framework = traits->framework;
  if (equals < whole.size()) {
    const std::string_view version =
        whole.substr(std::min(whole.find_first_not_of("= ", equals), whole.size()));
    release.version = Version::parse_prefix(version).value_or(Version{});
    if (release.version.size() < 2) {
      throw Error{fmt::format("'{}' does not name a release", text),
                  Hint{"give at least two numbers, as in tensorflow==2.4"}, ErrorKind::usage};
    }
    if (const auto local = text_after(version, "+")) {
      release.build = *local == "cpu" ? "cpu" : build_named(*local);
    }
  }
  return release;
}

std::vector<FrameworkBuild> builds_of(const FrameworkRelease& release) {
  std::vector<FrameworkBuild> builds;
  for (const Table::Row& row : table().rows()) {
    if (covers(row, release) &&
        (release.build.empty() || row["build"].empty() || row["build"] == release.build)) {
      builds.push_back(build_of(row));
    }
  }
  std::erase_if(builds, [&](const FrameworkBuild& build) { return !agrees_with_files(build, release); });
  if (builds.empty() && !release.cuda.empty()) {
    builds.push_back(stated_build(release));
  }
  for (FrameworkBuild& build : builds) {
    if (!release.cudnn.empty() && !build.cudnn.starts_with(release.cudnn.series())) {
      build.cudnn = release.cudnn.series();
    }
    if (release.has_wheels && build.libraries == Libraries::extra) {
      build.libraries = Libraries::own;
    }
  }
  return builds;
}

std::vector<Version> last_releases(Framework framework) {
  std::vector<Version> releases;
  for (const Table::Row& row : table().rows()) {
    if (row["framework"] == name_of(framework)) {
      releases.push_back(row.version("last"));
    }
  }
  std::ranges::sort(releases, std::greater{});
  return releases;
}

std::optional<FrameworkRelease> newest_known_before(const FrameworkRelease& release) {
  constexpr int k_most_releases_ahead = 12;
  const Version& version = release.version;
  const Version newest = last_releases(release.framework).front();
  const bool is_next_major = version.major() == newest.major() + 1;
  const int ahead = is_next_major ? version.minor() + 1 : version.minor() - newest.minor();
  if ((version.major() != newest.major() && !is_next_major) || ahead <= 0 || ahead > k_most_releases_ahead) {
    return std::nullopt;
  }
  FrameworkRelease known = release;
  known.version = newest;
  return known;
}

WheelRequest wheel_request_for(const FrameworkRelease& release, const FrameworkBuild& build) {
  const FrameworkTraits& traits = release.traits();
  const std::string requirement = traits.package + "==" + release.version.text();
  const std::string index = build.is_default ? "" : traits.build_index + build.name;
  if (!build.is_default && release.version >= traits.names_builds_since) {
    return {requirement + '+' + build.name, index};
  }
  return {requirement, index, true};
}

std::string pip_arguments_for(const FrameworkRelease& release, const FrameworkBuild& build) {
  const auto [requirement, index, is_ambiguous] = wheel_request_for(release, build);
  return fmt::format("install {}{}{}", is_ambiguous ? "--force-reinstall " : "", requirement,
                     index.empty() ? "" : " --index-url " + index);
}

bool reads_wheels(const FrameworkRelease& release) {
  return std::ranges::any_of(table().rows(), [&](const Table::Row& row) {
    return row["framework"] == name_of(release.framework) && row["libs"] != "system" &&
           row.version("first") <= release.version;
  });
}

} // namespace cudaenv
