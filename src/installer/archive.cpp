#include "installer/archive.hpp"

#include "installer/plan/names.hpp"
#include "installer/stop.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

namespace cudaenv {
namespace {

// Real archives unpack to at most 20 times their size, 6 GB and 10,000 members.
constexpr std::uint64_t k_most_ratio = 100;
constexpr std::uint64_t k_always_allowed = 64 * k_mib;
constexpr std::uint64_t k_never_allowed = std::uint64_t{32} << 30;
constexpr std::size_t k_most_members = 100'000;

std::shared_ptr<archive> new_reader() {
  std::shared_ptr<archive> reader{archive_read_new(), archive_read_free};
  for (const auto support :
       {archive_read_support_filter_xz, archive_read_support_filter_gzip, archive_read_support_filter_zstd,
        archive_read_support_filter_bzip2, archive_read_support_filter_lzma, archive_read_support_filter_rpm,
        archive_read_support_format_tar, archive_read_support_format_zip, archive_read_support_format_ar,
        archive_read_support_format_cpio}) {
    support(reader.get());
  }
  return reader;
}

} // namespace

ArchiveReader::ArchiveReader(const Path& file, std::string name)
    : m_name{std::move(name)}, m_archive{new_reader()},
      m_limit{std::min(k_never_allowed, k_always_allowed + k_most_ratio * std::filesystem::file_size(file))} {
  if (archive_read_open_filename(m_archive.get(), file.c_str(), m_buffer.size()) != ARCHIVE_OK) {
    throw damage();
  }
}

ArchiveReader::ArchiveReader(ArchiveReader* outer)
    : m_name{outer->m_name}, m_archive{new_reader()}, m_outer{outer} {
  const auto feed = [](archive* /*inner*/, void* self, const void** bytes) -> la_ssize_t {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      const std::string_view block = reader.m_outer->read();
      *bytes = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) { // it must not unwind through libarchive
      reader.m_outer_failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(m_archive.get(), this, nullptr, feed, nullptr) != ARCHIVE_OK) {
    throw damage();
  }
}

std::optional<Member> ArchiveReader::next() {
  throw_if_stopped();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(m_archive.get(), &entry);
  if (status == ARCHIVE_EOF) {
    return std::nullopt;
  }
  // A name that is not ASCII only gets a warning, and is kept as bytes.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
    throw damage();
  }
  if (++m_members > k_most_members) {
    throw refusal(fmt::format("it has more than {} members", k_most_members));
  }
  // The stated size counts at once, so that a bomb is refused before any of it is unpacked.
  m_paid_ahead = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(entry), 0));
  charge(m_paid_ahead);

  Member member{.path = checked_path(archive_entry_pathname(entry)),
                .executable = (archive_entry_perm(entry) & 0111U) != 0};
  const auto type = archive_entry_filetype(entry);
  if (const char* original = archive_entry_hardlink(entry)) {
    member.kind = Member::Kind::hard_link;
    member.target = checked_path(original);
  } else if (const char* target = archive_entry_symlink(entry); type == AE_IFLNK && target != nullptr) {
    member.kind = Member::Kind::link;
    member.target = target;
  } else if (type == AE_IFDIR) {
    member.kind = Member::Kind::folder;
  } else if (type != AE_IFREG && type != 0) { // ar need not state a type
    throw refusal(fmt::format("its member {} is not a file, a folder or a link", member.path.string()));
  }
  return member;
}

std::string_view ArchiveReader::read() {
  throw_if_stopped();
  const la_ssize_t status = archive_read_data(m_archive.get(), m_buffer.data(), m_buffer.size());
  if (status < 0) {
    throw damage();
  }
  const auto count = static_cast<std::size_t>(status);
  const std::uint64_t covered = std::min<std::uint64_t>(count, m_paid_ahead);
  m_paid_ahead -= covered;
  charge(count - covered);
  return {m_buffer.data(), count};
}

bool ArchiveReader::is_deb() const {
  return (archive_format(m_archive.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR;
}

std::uint64_t ArchiveReader::bytes_consumed() const {
  return static_cast<std::uint64_t>(archive_filter_bytes(m_archive.get(), -1));
}

Error ArchiveReader::refusal(std::string_view reason) const {
  return Error{fmt::format("{} is refused: {}", m_name, reason),
               Hint{"nothing was installed; get the file from NVIDIA, or from a mirror that you trust"}};
}

Error ArchiveReader::damage() const {
  if (m_outer_failure) {
    std::rethrow_exception(m_outer_failure);
  }
  const char* reason = archive_error_string(m_archive.get());
  return Error{fmt::format("cannot unpack {}: {}", m_name, reason != nullptr ? reason : "it is damaged"),
               Hint{"it must be a whole CUDA runfile, or a component such as cuDNN as .tgz, .tar.xz, .deb, "
                    ".rpm or .whl"}};
}

Path ArchiveReader::checked_path(const char* name) const {
  const auto path = name != nullptr ? path_inside(name) : std::nullopt;
  if (!path) {
    throw refusal(fmt::format("its member {} lies outside it", name != nullptr ? name : "without a name"));
  }
  return *path;
}

void ArchiveReader::charge(std::uint64_t bytes) {
  if (m_outer != nullptr) {
    m_outer->charge(bytes);
  } else if ((m_charged += bytes) > m_limit) {
    throw refusal(
        fmt::format("it unpacks past the limit of {} for an archive of its size", human_size(m_limit)));
  }
}

} // namespace cudaenv
