#include "registry/file_list.hpp"

#include "util/descriptor.hpp"
#include "util/json.hpp"
#include "util/write.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace cudaenv {
namespace {

using Type = FileRecord::Type;

constexpr int k_list_format = 1;
constexpr std::array k_type_names{"absent", "file", "program", "link", "folder", "other"};

/// A toolkit has gigabytes, so of its large libraries only evenly spread pieces are read.
std::string content_digest(const Path& path, std::uint64_t size) {
  constexpr std::size_t k_largest_whole = 4 * k_mib;
  constexpr std::size_t k_samples = 16;
  constexpr std::size_t k_sample_size = 16 * k_kib;
  if (size <= k_largest_whole) {
    return digest(read_head(path, k_largest_whole));
  }
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::string samples(k_samples * k_sample_size, '\0');
  for (std::size_t i = 0; i < k_samples; ++i) {
    const auto offset = static_cast<off_t>((size - k_sample_size) * i / (k_samples - 1));
    std::ignore = ::pread(file.get(), &samples[i * k_sample_size], k_sample_size, offset);
  }
  return digest(samples);
}

} // namespace

FileRecord record_of(const Path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) {
    return {};
  }
  if (S_ISLNK(status.st_mode)) {
    return {.type = Type::link, .content = printable(read_link(path).value_or(Path{}).native())};
  }
  if (!S_ISREG(status.st_mode)) {
    return {S_ISDIR(status.st_mode) ? Type::folder : Type::other};
  }
  const auto size = static_cast<std::uint64_t>(status.st_size);
  return {(status.st_mode & S_IXUSR) != 0 ? Type::program : Type::file, size, content_digest(path, size)};
}

FileList list_files(const Path& folder) {
  FileList files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    files.emplace(printable(entry.path().lexically_relative(folder).native()), record_of(entry.path()));
  }
  return files;
}

void write_file_list(const Path& folder, const FileList& files) {
  Json::Array rows;
  for (const auto& [name, record] : files) {
    rows.emplace_back(Json::Array{name, k_type_names.at(static_cast<std::size_t>(record.type)), record.size,
                                  record.content});
  }
  remove_file(folder / k_file_list_name); // an archive could have brought a link of that name
  write_file(folder / k_file_list_name,
             Json(Json::Object{{"format", k_list_format}, {"files", rows}}).dump() + '\n',
             Durability::disposable);
}

std::optional<FileList> read_file_list(const Path& folder) {
  const auto json = Json::parse(read_head(folder / k_file_list_name, 64 * k_mib));
  if (!json || (*json)["format"].integer() != k_list_format) {
    return std::nullopt;
  }
  FileList files;
  for (const Json& row : (*json)["files"].items()) {
    const Json::Array& fields = row.items();
    const auto type = fields.size() >= 4 ? enum_named<Type>(k_type_names, fields[1].text()) : std::nullopt;
    if (!type) {
      return std::nullopt;
    }
    files[fields[0].text()] = {*type, static_cast<std::uint64_t>(fields[2].integer()), fields[3].text()};
  }
  return files;
}

FileState compare_file(const std::string& name, const FileRecord& written, const FileRecord& now) {
  // Some file systems call every file a program, and only a program in a bin folder needs to be one.
  const bool lost_mode =
      written.type == Type::program && now.type == Type::file && matches_any(name, {"bin/*", "*/bin/*"});
  const bool both_regular = written.is_regular() && now.is_regular();
  if (now == written ||
      (both_regular && !lost_mode && now.size == written.size && now.content == written.content)) {
    return FileState::as_written;
  }
  if (now.type == Type::absent) {
    return FileState::missing;
  }
  if (both_regular && now.size < written.size) {
    return FileState::cut_short;
  }
  const bool is_text =
      matches_any(name, {"include/*", "*/include/*", "*.h", "*.profile", "*.pc", "*.cmake", "*.txt", "*.md"});
  return both_regular && is_text ? FileState::edited : FileState::replaced;
}

} // namespace cudaenv
