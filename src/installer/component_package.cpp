#include "installer/component_package.hpp"

#include "catalog/kinds.hpp"
#include "installer/plan/names.hpp"
#include "layout/wheels.hpp"
#include "model/component.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// An rpm starts with its own name, whatever the file is called.
std::string rpm_name(const Path& file) {
  constexpr std::size_t k_name_start = 10;
  const std::string lead = read_head(file, 76);
  return lead.starts_with("\xed\xab\xee\xdb") && lead.size() > k_name_start ? &lead[k_name_start] : "";
}

Version cuda_in_control_file(ArchiveReader& deb) {
  ArchiveReader control = ArchiveReader::inside(deb);
  while (const auto member = control.next()) {
    if (member->path == "control") {
      const std::string_view text = control.read();
      return cuda_in_name(fmt::format("{} {}", text_after(text, "Package:").value_or(""),
                                      text_after(text, "Version:").value_or("")));
    }
  }
  return {};
}

bool is_inner_package(const Member& member, const ComponentKind* kind) {
  return member.kind == Member::Kind::file && is_system_package_of(member.path.filename(), kind);
}

/// The first kind with a library or an inner package in the archive, or else with a header.
const ComponentKind* kind_in(ArchiveReader& reader) {
  const ComponentKind* by_header = nullptr;
  while (const auto member = reader.next()) {
    if (reader.is_deb() && member->path.string().starts_with("data.tar")) {
      ArchiveReader data = ArchiveReader::inside(reader);
      return kind_in(data);
    }
    for (const ComponentKind* kind : library_kinds()) {
      const std::string place = place_in_component(member->path, kind);
      if (place.starts_with("lib/") || is_inner_package(*member, kind)) {
        return kind;
      }
      if (by_header == nullptr && place.starts_with("include/") &&
          kind->owns_header(member->path.filename())) {
        by_header = kind;
      }
    }
  }
  return by_header;
}

class PackageUnpacker {
public:
  PackageUnpacker(const ComponentKind* kind, StagingFolder& stage, Meter& meter)
      : m_kind{kind}, m_stage{stage}, m_meter{meter} {}

  void unpack(const Path& file, const std::string& name) {
    note_build(cuda_in_name(rpm_name(file)));
    ArchiveReader reader{file, name};
    while (const auto member = reader.next()) {
      if (!reader.is_deb()) {
        take(*member, reader);
      } else if (member->path.string().starts_with("control.tar")) {
        note_build(cuda_in_control_file(reader));
      } else if (member->path.string().starts_with("data.tar")) {
        ArchiveReader data = ArchiveReader::inside(reader);
        while (const auto inner = data.next()) {
          take(*inner, data);
        }
      }
    }
    note_build(cuda_in_name(Path{name}.filename().string()));
  }

  /// Unpacks the packages that it held, for one CUDA.
  void unpack_repository(const Version& cuda) {
    if (!m_inner) {
      return;
    }
    const Strings names = list_names(m_inner->tree());
    const auto rank = [&](const std::string& name) {
      return std::pair{is_built_for(cuda_in_name(name), cuda), cuda_in_name(name)};
    };
    m_build = cuda_in_name(std::ranges::max(names, {}, rank));
    for (const std::string& name : names) {
      if (cuda_in_name(name) == m_build) {
        PackageUnpacker{m_kind, m_stage, m_meter}.unpack(m_inner->tree() / name, name);
      }
    }
  }

  PackageFacts facts() const { return {m_version, m_build}; }

private:
  void note_build(const Version& build) { m_build = m_build.empty() ? build : m_build; }

  void take(Member member, ArchiveReader& reader) {
    if (member.path.empty() || member.kind == Member::Kind::folder) {
      return;
    }
    // An archive's top folder and a wheel's dist-info are named like the original download.
    const std::string top = *member.path.begin();
    note_build(cuda_in_name(top));
    if (const auto record = parse_wheel_record(top, m_kind)) {
      m_version = record->version;
    }
    if (is_inner_package(member, m_kind)) {
      if (!m_inner) {
        m_inner.emplace(m_stage.scratch());
      }
      m_inner->add(member.path.filename(), member, reader, m_meter);
      return;
    }
    const Path place = place_in_component(member.path, m_kind);
    if (place.empty()) {
      return;
    }
    if (member.kind != Member::Kind::file) {
      // Folders are flattened, so a link to another of its files follows it to its new place.
      const Path original = place_in_component(member.target, m_kind);
      if (member.kind == Member::Kind::hard_link && !original.empty()) {
        member.target = original;
      } else if (original == place || member.target.string().starts_with("/etc/alternatives/")) {
        return;
      } else if (original.parent_path() == place.parent_path()) {
        member.target = original.filename();
      }
    }
    m_stage.add(place, member, reader, m_meter);
  }

  const ComponentKind* m_kind;
  StagingFolder& m_stage;
  Meter& m_meter;
  Version m_version;
  Version m_build;
  std::optional<StagingFolder> m_inner; ///< the packages that a repository holds
};

} // namespace

const ComponentKind* kind_in_package(const Path& file) {
  ArchiveReader reader{file, file};
  return kind_in(reader);
}

PackageFacts unpack_package(const Path& file, const std::string& name, const PlannedItem& item,
                            StagingFolder& stage, Meter& meter) {
  PackageUnpacker unpacker{item.kind, stage, meter};
  unpacker.unpack(file, name);
  unpacker.unpack_repository(item.toolkit);
  return unpacker.facts();
}

} // namespace cudaenv
