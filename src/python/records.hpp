// What an installed package says of itself: its shared objects, and what it depends on.
#pragma once

#include "python/environment.hpp"

namespace cudaenv {

struct PackageContents {
  Package package;
  Paths libraries; ///< the shared objects that it installed, whether or not they are still there
  bool is_record_damaged = false;
};

/// The paths of the shared objects in the text of a RECORD. Nothing if the text is not a RECORD.
std::optional<Strings> libraries_in_record(std::string_view record);

/// One for each of the environment's packages. Where no RECORD lists the files, as with an editable install,
/// the package's folders are searched.
std::vector<PackageContents> read_contents(const PythonEnvironment& python);

/// The project's folder, if the package is an editable install.
Path editable_project(const Package& package);

bool is_from_conda(const Package& package);

/// The address that it was installed from; empty if that is not known. Nothing if it came from an index.
std::optional<std::string> direct_source(const Package& package);

/// The package that installed this file.
const PackageContents* owner_of(const std::vector<PackageContents>& contents, const Path& file);

/// A Requires-Dist line.
struct Dependency {
  std::string name;         ///< as `Package::name`
  std::string versions;     ///< "==9.1.0.70"; may be empty
  bool is_optional = false; ///< only an extra asks for it

  std::string requirement() const { return name + versions; }
};

/// Those in the text of a METADATA file, less the ones for other systems than Linux.
std::vector<Dependency> dependencies_in(std::string_view metadata);
std::vector<Dependency> dependencies_of(const Package& package);

/// "torchaudio==2.11.0+cu128": what names exactly the installed release and build.
std::string pinned_requirement(const Package& package);

/// "torchaudio 2.11.0+cu128"
inline std::string title_of(const Package& package) {
  return replace_all(pinned_requirement(package), "==", " ");
}

} // namespace cudaenv
