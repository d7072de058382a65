#include "installer/tree.hpp"

#include "catalog/file_names.hpp"
#include "installer/plan/names.hpp"
#include "layout/recognise.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

void link_if_absent(const Path& link, const Path& target) {
  if (!is_present(link)) {
    make_folders(link.parent_path());
    write_link(link, target);
  }
}

void write_version_file(const Path& tree, const Version& release, const Manifest& archives) {
  Json::Object components{{"cuda", Json::Object{{"name", "CUDA SDK"}, {"version", release.text()}}}};
  for (const ListedArchive& archive : archives) {
    components.emplace_back(archive.component,
                            Json::Object{{"name", archive.component}, {"version", archive.version.text()}});
  }
  write_file(tree / "version.json", Json(components).dump(3) + '\n', Durability::disposable);
}

Error not_what_was_asked(const Job& job, std::string_view found, Hint hint = {}) {
  if (hint.text.empty()) {
    hint.text = "nothing was installed; check the file, or the mirror that it came from";
  }
  return Error{fmt::format("{} turned out to hold {}", job.title, found), hint};
}

Finding check_toolkit(const Path& tree, const Job& job, const Host& host) {
  const auto toolkit = recognise_toolkit(tree, host.sysroot);
  if (!toolkit) {
    throw not_what_was_asked(job, "no toolkit");
  }
  // version.json may be our own, so the runtime's number speaks where there is one.
  const Version& version = toolkit->build.empty() ? toolkit->version : toolkit->build;
  if (!version.starts_with(job.version.series())) {
    throw not_what_was_asked(job, "CUDA " + version.text());
  }
  if (job.receipt.source != "conda" && !toolkit->compiler) {
    throw not_what_was_asked(job, "no nvcc");
  }
  if (!find_in(toolkit->parts.libraries, "libcudart.so") && job.receipt.source != "conda") {
    throw not_what_was_asked(job, "no CUDA runtime");
  }
  return {toolkit->version.text()};
}

Finding check_cudnn(const Path& tree, const Job& job, const Host& host) {
  const std::vector<Cudnn> cudnns = recognise_cudnns(tree);
  if (cudnns.empty()) {
    throw is_folder(tree / "include")
        ? not_what_was_asked(job, "cuDNN's headers but not its library",
                             Hint{"name the runtime package and the development package together"})
        : not_what_was_asked(job, "no cuDNN");
  }
  if (cudnns.size() > 1) {
    throw not_what_was_asked(job, "several releases of cuDNN", Hint{"install them one at a time"});
  }
  const Cudnn& cudnn = cudnns.front();
  if (!cudnn.version.starts_with(job.version.series())) {
    throw not_what_was_asked(job, "cuDNN " + cudnn.version.text());
  }
  return {job.name.empty() ? cudnn_folder_name(cudnn.version, find_cudnn_build(cudnn, host.sysroot))
                           : job.name,
          cudnn.header.empty() ? Profile::minimal : Profile::full};
}

} // namespace

void finish_redist(const Path& tree, const Version& release, const Manifest& archives) {
  // The archives have lib, and nvcc links from lib64.
  link_if_absent(tree / "lib64", "lib");
  if (is_file(tree / "include/cupti.h")) {
    link_if_absent(tree / "extras/CUPTI/include", "../../include");
    link_if_absent(tree / "extras/CUPTI/lib64", "../../lib");
  }
  write_version_file(tree, release, archives);
  make_relocatable(tree, tree);
}

void finish_cudnn(const Path& tree, const Version& cuda) {
  const Path libraries = tree / "lib";
  for (const std::string& name : list_names(libraries)) {
    if (!is_file(libraries / name)) { // a development package links to files of another package
      remove_file(libraries / name);
    }
  }
  // Wheels and runtime packages have no libcudnn.so. The soname sorts before the full name.
  for (const std::string& name : list_names(libraries)) {
    if (const std::string_view stem = library_stem(name); !stem.empty()) {
      link_if_absent(libraries / fmt::format("{}.so", stem), name);
    }
  }
  if (!cuda.empty()) {
    write_file(tree / "built-for-cuda", cuda.text() + '\n', Durability::disposable);
  }
}

void make_relocatable(const Path& tree, const Path& made_at) {
  const bool has_targets = is_folder(tree / "targets");
  const std::vector<std::filesystem::directory_entry> entries{
      std::filesystem::recursive_directory_iterator{tree}, {}};
  for (const auto& entry : entries) {
    const Path& path = entry.path();
    if (entry.is_symlink()) {
      if (const Path target = read_link(path)->lexically_normal(); is_within(target, made_at)) {
        write_link(path, (tree / target.lexically_relative(made_at)).lexically_relative(path.parent_path()));
      }
    } else if (path.extension() == ".pc" && entry.is_regular_file()) {
      const Path up = tree.lexically_relative(path.parent_path());
      write_file(path, relocatable_pkgconfig(*read_file(path, k_mib), up, has_targets),
                 Durability::disposable);
    }
  }
}

Finding check_tree(const Path& tree, const Job& job, const Host& host) {
  return job.product == Product::cuda ? check_toolkit(tree, job, host) : check_cudnn(tree, job, host);
}

} // namespace cudaenv
