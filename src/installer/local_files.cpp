#include "installer/local_files.hpp"

#include "catalog/kinds.hpp"
#include "installer/component_package.hpp"
#include "installer/plan/names.hpp"
#include "installer/runfile.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Null for a runfile. Throws for what cannot be installed, before anyone is asked to agree.
const ComponentKind* kind_of_file(const Path& file, bool is_alone) {
  const std::string head = read_head(file, 4 * k_kib);
  if (looks_like_runfile(head)) {
    if (!is_alone) {
      throw Error{fmt::format("{} is a runfile, and cannot be installed with other files", file.string()),
                  Hint{"install it by itself"}, ErrorKind::usage};
    }
    return nullptr;
  }
  if (head.starts_with("#!")) {
    throw Error{fmt::format("{} is a script, but not the runfile of a CUDA toolkit", file.string()),
                Hint{"cudaenv runs no other script, and never installs a driver"}};
  }
  if (looks_like_web_page(head)) {
    throw web_page_error(file.string());
  }
  const ComponentKind* kind = kind_in_package(file);
  if (kind == nullptr && is_alone) {
    throw Error{fmt::format("{} holds no cuDNN, and no other component; the kinds are {}", file.string(),
                            kind_keys()),
                Hint{"nothing was installed; check the file, or the mirror that it came from"}};
  }
  return kind;
}

void unpack_packages(const PlannedItem& item, StagingFolder& stage) {
  PackageFacts common;
  for (const Artifact& artifact : item.artifacts) {
    say(fmt::format("unpacking {}", artifact.local_file.string()));
    Meter unseen;
    const PackageFacts facts = unpack_package(artifact.local_file, artifact.local_file, item, stage, unseen);
    if (!common.cuda.empty() && !facts.cuda.empty() && facts.cuda != common.cuda) {
      throw Error{fmt::format("these packages are for CUDA {} and for CUDA {}", common.cuda.text(),
                              facts.cuda.text()),
                  Hint{"install them one CUDA at a time"}};
    }
    common = {std::max(common.version, facts.version), std::max(common.cuda, facts.cuda)};
  }
  stage.make_links();
  finish_component(stage.tree(), item, common);
}

} // namespace

InstallPlan FileSource::plan(const InstallOrder& order) {
  PlannedItem item{.source = SourceId::file, .toolkit = order.present_cuda};
  Strings names;
  for (const Path& file : order.files) {
    // A package of documents or samples may come along with the others.
    if (const ComponentKind* kind = kind_of_file(file, order.files.size() == 1)) {
      if (item.kind != nullptr && item.kind != kind) {
        throw Error{fmt::format("these files hold {} and {}", item.kind->title, kind->title),
                    Hint{"nothing was installed; install one component at a time"}};
      }
      item.kind = kind;
    }
    names.push_back(file.filename());
    item.artifacts.push_back(
        {.name = names.back(), .size = std::filesystem::file_size(file), .local_file = file});
  }
  item.title = join(names, " and ");
  if (item.kind == nullptr && names.size() > 1) {
    throw Error{
        fmt::format("{} hold no cuDNN, and no other component; the kinds are {}", item.title, kind_keys()),
        Hint{"nothing was installed; check the files"}};
  }
  if (item.kind == nullptr) {
    item.source = SourceId::runfile;
  }
  return {item};
}

void FileSource::complete(PlannedItem& item, StagingFolder& stage) const {
  if (item.kind != nullptr) {
    unpack_packages(item, stage);
    return;
  }
  const Artifact& runfile = item.artifacts.front();
  const auto release =
      runfile.name.starts_with("cuda_") ? version_after(runfile.name, "cuda_") : std::nullopt;
  say("running NVIDIA's installer for the toolkit alone, which takes some minutes");
  run_runfile(runfile.local_file, release.value_or(Version{}), m_host, stage);
}

} // namespace cudaenv
