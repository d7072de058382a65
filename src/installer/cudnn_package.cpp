#include "installer/cudnn_package.hpp"

#include "installer/plan/names.hpp"
#include "installer/tree.hpp"
#include "model/cudnn.hpp"
#include "util/terminal.hpp"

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

bool is_inner_package(const Member& member) {
  const std::string name = member.path.filename();
  return member.kind == Member::Kind::file && name.starts_with("libcudnn") &&
         (name.ends_with(".deb") || name.ends_with(".rpm")) && !contains_text(name, "samples") &&
         !contains_text(name, "jit");
}

class PackageUnpacker {
public:
  PackageUnpacker(StagingFolder& stage, Meter& meter) : m_stage{stage}, m_meter{meter} {}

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
        PackageUnpacker{m_stage, m_meter}.unpack(m_inner->tree() / name, name);
      }
    }
  }

  const Version& build() const { return m_build; }

private:
  void note_build(const Version& build) { m_build = m_build.empty() ? build : m_build; }

  void take(Member member, ArchiveReader& reader) {
    if (member.path.empty() || member.kind == Member::Kind::folder) {
      return;
    }
    // An archive's top folder and a wheel's dist-info are named like the original download.
    note_build(cuda_in_name(member.path.begin()->string()));
    if (is_inner_package(member)) {
      if (!m_inner) {
        m_inner.emplace(m_stage.scratch());
      }
      m_inner->add(member.path.filename(), member, reader, m_meter);
      return;
    }
    const Path place = place_in_cudnn(member.path);
    if (place.empty()) {
      return;
    }
    if (member.kind != Member::Kind::file) {
      // Folders are flattened, so a link to another of cuDNN's files follows it to its new place.
      const Path original = place_in_cudnn(member.target);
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

  StagingFolder& m_stage;
  Meter& m_meter;
  Version m_build;
  std::optional<StagingFolder> m_inner; ///< the packages that a repository holds
};

} // namespace

Version unpack_cudnn(const Path& file, const std::string& name, const Version& cuda, StagingFolder& stage,
                     Meter& meter) {
  PackageUnpacker package{stage, meter};
  package.unpack(file, name);
  package.unpack_repository(cuda);
  return package.build();
}

Job cudnn_files_job(const Paths& files, const Version& cuda) {
  Job job{.product = Product::cudnn, .receipt = {"file"}};
  Strings names;
  for (const Path& file : files) {
    if (looks_like_web_page(read_head(file, k_kib))) {
      throw web_page_error(file.string());
    }
    ArchiveReader{file, file}.next(); // what is no archive is refused before anyone is asked to agree
    names.push_back(file.filename());
    job.local_size += std::filesystem::file_size(file);
  }
  job.title = join(names, " and ");
  job.complete = [files, cuda](StagingFolder& stage) {
    Version common;
    for (const Path& file : files) {
      say(fmt::format("unpacking {}", file.string()));
      Meter unseen;
      const Version build = unpack_cudnn(file, file, cuda, stage, unseen);
      if (!common.empty() && !build.empty() && build != common) {
        throw Error{
            fmt::format("these packages are for CUDA {} and for CUDA {}", common.text(), build.text()),
            Hint{"install them one CUDA at a time"}};
      }
      common = build.empty() ? common : build;
    }
    stage.make_links();
    finish_cudnn(stage.tree(), common);
  };
  return job;
}

} // namespace cudaenv
