#include "installer/nvidia.hpp"

#include "catalog/install_hints.hpp"
#include "catalog/kinds.hpp"
#include "installer/component_package.hpp"
#include "installer/http.hpp"
#include "installer/plan/host_parts.hpp"
#include "installer/plan/locked.hpp"
#include "installer/plan/names.hpp"
#include "installer/runfile.hpp"
#include "installer/tree.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string mirror_of(const Host& host) {
  std::string mirror = replace_all(host.environment.get("CUDAENV_MIRROR"), " ", "%20");
  if (!mirror.empty() && !starts_with_any(mirror, std::array{"http://", "https://", "file:///"})) {
    throw Error{fmt::format("CUDAENV_MIRROR is not an http, https or file address: {}", shown_url(mirror)),
                Hint{"write it as https://host/folder or file:///folder"}};
  }
  return mirror.ends_with('/') ? mirror.substr(0, mirror.size() - 1) : mirror;
}

void unpack_toolkit_part(const Artifact& artifact, const Path& file, StagingFolder& stage, Meter& meter) {
  ArchiveReader reader{file, shown_url(artifact.url)};
  while (auto member = reader.next()) {
    if (member->kind == Member::Kind::hard_link) {
      member->target = place_in_toolkit(member->target, artifact.package);
    }
    if (const Path place = place_in_toolkit(member->path, artifact.package); !place.empty()) {
      stage.add(place, *member, reader, meter);
    }
  }
}

void unpack_compat(const Artifact& artifact, const Path& file, StagingFolder& stage, Meter& meter) {
  ArchiveReader reader{file, shown_url(artifact.url)};
  while (const auto member = reader.next()) {
    if (const Path place = place_in_compat(member->path);
        !place.empty() && member->kind == Member::Kind::file) {
      stage.add(place, *member, reader, meter);
    }
  }
}

/// The item of the first candidate that has one. A candidate whose file the server lacks is passed over,
/// because a mirror's index, or our own tables, may list more than is there.
template <typename Candidate, typename ItemOf>
std::optional<PlannedItem> first_item(const std::vector<Candidate>& candidates, const ItemOf& item_of) {
  std::optional<TransferError> first_miss;
  for (const Candidate& candidate : candidates) {
    try {
      if (std::optional<PlannedItem> item = item_of(candidate)) {
        return item;
      }
    } catch (const TransferError& error) {
      if (!error.may_mean_absent()) {
        throw;
      }
      first_miss = first_miss.value_or(error);
    }
  }
  if (first_miss) {
    throw TransferError{*first_miss};
  }
  return std::nullopt;
}

} // namespace

NvidiaSource::NvidiaSource(Host host)
    : m_host{std::move(host)}, m_mirror{mirror_of(m_host)}, m_platform{Platform::of(m_host)} {}

Releases NvidiaSource::toolkits(const Version& wanted) const {
  const bool before_manifests = !wanted.empty() && wanted < Version{11, 4}.first(wanted.size());
  return toolkit_releases(wanted, before_manifests ? Index{} : index("cuda", wanted), {m_platform.name()});
}

Releases NvidiaSource::components(const Wanted& wanted, const Version& cuda) const {
  const Version& prefix = wanted.prefix;
  if (wanted.kind != cudnn_kind()) {
    return listed_releases(prefix, index(wanted.kind->key, prefix));
  }
  const bool before_manifests = !prefix.empty() && prefix < Version{8, 5}.first(prefix.size());
  return cudnn_releases(prefix, cuda, before_manifests ? Index{} : index(wanted.kind->key, prefix),
                        {m_platform.name()});
}

bool NvidiaSource::has_build(const ComponentKind* kind, const Release& release, const Version& cuda) const {
  return component_archive(manifest(kind, release.version), kind, m_platform.names_for(cuda), cuda)
      .has_value();
}

PlannedItem NvidiaSource::plan_toolkit(const Version& wanted, const InstallOrder& order) {
  auto item = first_item(toolkits(wanted), [&](const Release& release) {
    return release.url.empty() ? redist_item(release.version, order) : runfile_item(release);
  });
  if (!item) {
    throw Error{
        fmt::format("there is no download of CUDA {} for {}", wanted.text(), m_platform.name()),
        Hint{"see 'cudaenv install --list', try --from conda, or install a runfile: cudaenv install FILE"}};
  }
  return std::move(*item);
}

PlannedItem NvidiaSource::plan_component(const Wanted& wanted, const Version& cuda,
                                         const std::vector<Version>& capabilities) {
  const ComponentKind* kind = wanted.kind;
  Releases releases = components(wanted, cuda);
  const auto dropped = [&](const Release& release) {
    return kind == cudnn_kind() && drops_a_gpu(release.version, cuda, capabilities);
  };
  if (!std::ranges::all_of(releases, dropped) && std::erase_if(releases, dropped) > 0) {
    say("passing over the cuDNN releases that have dropped this GPU");
  }
  auto item =
      first_item(releases, [&](const Release& release) { return component_item(kind, release, cuda); });
  if (!item) {
    throw Error{
        fmt::format("there is no download of {}{}{} for CUDA {} on {}", kind->title,
                    wanted.prefix.empty() ? "" : " ", wanted.prefix.text(), cuda.series().text(),
                    m_platform.name()),
        Hint{fmt::format("see 'cudaenv install --list {}{}', try --from conda, or install an archive: "
                         "cudaenv install FILE",
                         cuda.series().text(), kind == cudnn_kind() ? "" : " --with " + kind->key)}};
  }
  return std::move(*item);
}

PlannedItem NvidiaSource::plan_compat(const std::vector<CompatLibrary>& candidates) {
  auto item = first_item(candidates, [&](const CompatLibrary& library) {
    // From CUDA 13.4 on, the driver has manifests of its own.
    const bool is_with_driver = library.cuda >= Version{13, 4};
    const std::string_view product = is_with_driver ? "nvidia-driver" : "cuda";
    const Releases releases = is_with_driver ? listed_releases(library.driver, index(product, library.driver))
                                             : toolkits(library.cuda);
    return first_item(releases,
                      [&](const Release& release) { return compat_item(product, release, library); });
  });
  if (!item) {
    throw Unavailable{fmt::format("there is no download of the compat library for CUDA {} on {}",
                                  candidates.front().cuda.text(), m_platform.name())};
  }
  return std::move(*item);
}

PlannedItem NvidiaSource::plan_locked(PlannedItem part) {
  PlannedItem offered;
  if (part.kind == nullptr) {
    offered = plan_toolkit(part.version, {.profile = part.profile, .with_cublas = has_cublas(part)});
  } else if (part.kind == compat_kind()) {
    offered = plan_compat({{part.version, part.artifacts.front().version}});
  } else {
    offered = plan_component({part.kind, part.version}, part.toolkit, {});
  }
  require_same_files(part, offered.artifacts);
  part.source = offered.source; // a runfile is NVIDIA's too
  part.artifacts = offered.artifacts;
  return part;
}

void NvidiaSource::set_patience(Patience patience) {
  if (patience == Patience::brief && !m_has_answered) {
    if (const auto why = why_no_answer(folder_url("cuda"))) {
      throw Unreachable{*why};
    }
    m_has_answered = true;
  }
}

void NvidiaSource::unpack(const PlannedItem& item, const Artifact& artifact, const Path& file,
                          StagingFolder& stage, Meter& meter) const {
  if (item.source == SourceId::runfile) {
    run_runfile(file, item.version, m_host, stage);
  } else if (item.kind == nullptr) {
    unpack_toolkit_part(artifact, file, stage, meter);
  } else if (item.kind == compat_kind()) {
    unpack_compat(artifact, file, stage, meter);
  } else {
    unpack_package(file, shown_url(artifact.url), item, stage, meter);
  }
}

void NvidiaSource::complete(PlannedItem& item, StagingFolder& stage) const {
  stage.make_links();
  if (item.kind == compat_kind()) {
    finish_compat(stage.tree());
  } else if (item.kind != nullptr) {
    finish_component(stage.tree(), item, {.cuda = item.built_for});
  } else if (item.source != SourceId::runfile) {
    finish_redist(stage.tree(), item);
  }
}

std::string NvidiaSource::folder_url(std::string_view product) const {
  return fmt::format("{}/compute/{}/redist/",
                     m_mirror.empty() ? "https://developer.download.nvidia.com" : m_mirror, product);
}

std::string NvidiaSource::manifest_url(std::string_view product, const Version& release) const {
  return fmt::format("{}redistrib_{}.json", folder_url(product), release.text());
}

Index NvidiaSource::index(std::string_view product, const Version& wanted) const {
  if (wanted.size() >= 3) {
    return std::nullopt;
  }
  const auto [entry, is_new] = m_indexes.try_emplace(std::string{product});
  if (is_new) {
    entry->second = fetch_index(product);
  }
  return entry->second;
}

Index NvidiaSource::fetch_index(std::string_view product) const {
  const std::string url = folder_url(product);
  std::string trouble = shown_url(url) + " lists no releases";
  try {
    const auto folder = local_path(url);
    auto releases =
        parse_index(folder ? join(list_names(*folder), " ") : fetch_text(url, k_manifest_limit, BackOff{1}));
    if (!releases.empty()) {
      return releases;
    }
  } catch (const Error& error) {
    trouble = error.what();
  }
  const bool has_table = product == "cuda" || product == "cudnn";
  say(trouble + (has_table ? "; going by the releases that this cudaenv knows"
                           : "; a version of three numbers needs no index"));
  return std::nullopt;
}

Manifest NvidiaSource::manifest(const ComponentKind* kind, const Version& release) const {
  const std::string url = manifest_url(key_of(kind), release);
  return parse_manifest(fetch_text(url, k_manifest_limit), shown_url(url));
}

Artifact NvidiaSource::listed_artifact(std::string_view product, const ListedArchive& archive) const {
  return {.package = archive.component,
          .version = archive.version,
          .name = Path{archive.path}.filename(),
          .sha256 = archive.sha256,
          .size = archive.size,
          .url = folder_url(product) + archive.path};
}

Artifact NvidiaSource::table_artifact(std::string package, const Release& release) const {
  const std::string url =
      m_mirror.empty() ? release.url : m_mirror + release.url.substr(release.url.find("/compute/"));
  return {.package = std::move(package),
          .version = release.version,
          .name = Path{url}.filename(),
          .sha256 = release.sha256,
          .size = fetch_size(url),
          .size_is_exact = false,
          .url = url};
}

PlannedItem NvidiaSource::redist_item(const Version& release, const InstallOrder& order) const {
  const Profile profile = order.profile;
  const Manifest listed = manifest(nullptr, release);
  Manifest archives = toolkit_archives(listed, m_platform.names_for(release), profile);
  const bool adds_cublas = order.with_cublas && profile == Profile::minimal;
  if (adds_cublas) {
    std::ranges::copy_if(toolkit_archives(listed, m_platform.names_for(release), Profile::standard),
                         std::back_inserter(archives),
                         [](const ListedArchive& archive) { return archive.component == "libcublas"; });
  }
  if (archives.empty()) {
    throw Error{fmt::format("{} holds no toolkit for {}", shown_url(manifest_url("cuda", release)),
                            m_platform.name()),
                Hint{m_platform.jetson
                         ? "a Jetson gets its CUDA with JetPack, and 'cudaenv scan' finds that"
                         : "name another release of 'cudaenv install --list', or try --from conda"}};
  }
  PlannedItem item{.version = release,
                   .profile = profile,
                   .folder_name = release.text(),
                   .title =
                       fmt::format("CUDA {} ({} profile{}, {} archives)", release.text(), name_of(profile),
                                   adds_cublas ? " with cuBLAS for cuDNN" : "", archives.size()),
                   .toolkit = release};
  for (const ListedArchive& archive : archives) {
    item.artifacts.push_back(listed_artifact("cuda", archive));
  }
  return item;
}

PlannedItem NvidiaSource::runfile_item(const Release& release) const {
  return {.version = release.version,
          .source = SourceId::runfile,
          .artifacts = {table_artifact("runfile", release)},
          .folder_name = release.version.text(),
          .title = fmt::format("CUDA {} (from its runfile, without the driver)", release.version.text()),
          .toolkit = release.version};
}

std::optional<PlannedItem> NvidiaSource::component_item(const ComponentKind* kind, const Release& release,
                                                        const Version& cuda) const {
  const Version build = build_serving(cuda);
  PlannedItem item{.kind = kind,
                   .version = release.version,
                   .built_for = build,
                   .folder_name = component_folder_name(kind, release.version, build),
                   .title =
                       fmt::format("{} {} for CUDA {}", kind->title, release.version.text(), build.text()),
                   .toolkit = cuda};
  if (!release.url.empty()) {
    item.artifacts = {table_artifact(kind->key, release)};
  } else if (const auto archive =
                 component_archive(manifest(kind, release.version), kind, m_platform.names_for(cuda), cuda)) {
    item.artifacts = {listed_artifact(kind->key, *archive)};
  } else {
    return std::nullopt;
  }
  return item;
}

std::optional<PlannedItem> NvidiaSource::compat_item(std::string_view product, const Release& release,
                                                     const CompatLibrary& library) const {
  if (!release.url.empty()) { // a runfile
    return std::nullopt;
  }
  const std::string url = manifest_url(product, release.version);
  const auto archive = compat_archive(fetch_text(url, k_manifest_limit), shown_url(url), m_platform.name());
  if (!archive || !archive->version.starts_with(library.driver)) {
    return std::nullopt;
  }
  return compat_item_for(library.cuda, listed_artifact(product, *archive), SourceId::nvidia);
}

} // namespace cudaenv
