#include "installer/job.hpp"

#include "installer/pipeline.hpp"
#include "installer/stop.hpp"
#include "installer/tree.hpp"
#include "layout/recognise.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

#include <sys/stat.h>

namespace cudaenv {
namespace {

Path download_file(const Path& root, const Download& download) {
  return root / "cache/downloads" / fmt::format("{}-{}", download.label, download.sha256);
}

/// Deletes what installs that were given up a week ago left for resuming.
void forget_old_downloads(const Path& folder) {
  constexpr std::time_t k_week = 7 * 24 * 3600;
  for (const std::string& name : list_names(folder)) {
    struct stat status {};
    if (::lstat((folder / name).c_str(), &status) == 0 && std::time(nullptr) - status.st_mtime > k_week) {
      remove_file(folder / name);
    }
  }
}

/// Whether the folder already holds as much as the receipt stands for. Throws if it is not ours to replace.
bool is_installed(const Path& folder, const Receipt& wanted) {
  if (!is_present(folder)) {
    return false;
  }
  const auto receipt = read_receipt(folder);
  if (!receipt) {
    throw Error{fmt::format("{} is in the way, and cudaenv did not install it", folder.string()),
                Hint{"move it elsewhere, or register it with 'cudaenv add'"}};
  }
  const bool intact = recognise_toolkit(folder, "/") || !recognise_cudnns(folder).empty();
  return intact && receipt->profile >= wanted.profile;
}

Path folder_of(const Job& job, const Path& root) {
  return root / name_of(job.product) / job.name;
}

bool is_needed(const Job& job, const Path& root) {
  return job.name.empty() || !is_installed(folder_of(job, root), job.receipt);
}

std::uint64_t download_size(const Job& job) {
  std::uint64_t size = job.other_download;
  for (const Download& download : job.downloads) {
    size += download.size;
  }
  return size;
}

/// What it takes for certain: the downloads that are still to come, and as much again when unpacked.
std::uint64_t least_space(const Job& job, const Path& root) {
  std::uint64_t size = job.local_size + job.other_download;
  for (const Download& download : job.downloads) {
    std::error_code absent;
    const std::uint64_t present = std::filesystem::file_size(download_file(root, download), absent);
    size += 2 * download.size - (absent ? 0 : std::min(present, download.size));
  }
  return size;
}

void get_consent(const std::vector<Job>& jobs, const Path& root, bool agreed) {
  std::uint64_t likely = 0;
  std::uint64_t least = 0;
  std::vector<Row> rows;
  for (const Job& job : jobs) {
    if (!is_needed(job, root)) {
      continue;
    }
    const std::uint64_t size = download_size(job);
    likely += 4 * size + 3 * job.local_size;
    least += least_space(job, root);
    rows.push_back({{"install", Style::dim}, {job.title, Style::bold}});
    if (size > 0 || !job.downloads.empty()) {
      rows.push_back({{"  download", Style::dim}, {size > 0 ? human_size(size) : "of unknown size"}});
    }
    rows.push_back({{"  into", Style::dim}, {folder_of(job, root).string()}});
    rows.push_back({{"  licence", Style::dim},
                    {job.product == Product::cuda
                         ? "https://docs.nvidia.com/cuda/eula/"
                         : "https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html"}});
  }
  if (rows.empty()) {
    return;
  }
  const std::uint64_t available = std::filesystem::space(nearest_folder(root)).available;
  rows.push_back({{"space", Style::dim},
                  {fmt::format("{} free{}", human_size(available),
                               likely > 0 ? ", about " + human_size(likely) + " needed meanwhile" : "")}});
  print_message(format_table(rows, Stream::messages));
  if (available < least) {
    throw Error{fmt::format("there is not enough free space in {}", root.string()),
                Hint{"free some, set CUDAENV_ROOT to a folder on a larger disk, or try --profile minimal"}};
  }
  if (!agreed && !confirm("Accept NVIDIA's licence and install?")) {
    throw Error{"nothing was installed"};
  }
}

/// A job at work.
struct Staged {
  Staged(const Job& wanted, const Path& root) : job{wanted}, stage{root / name_of(wanted.product)} {}

  const Job& job;
  StagingFolder stage;
  Finding finding;
};

void fetch_into(std::deque<Staged>& staged, const Path& root) {
  std::vector<Task> tasks;
  for (Staged& one : staged) {
    for (const Download& download : one.job.downloads) {
      const Path file = download_file(root, download);
      make_folders(file.parent_path());
      tasks.push_back({download, file, [&one, &download, file](Meter& meter) {
                         one.job.unpack(download, file, one.stage, meter);
                       }});
    }
  }
  run_tasks(std::move(tasks));
}

/// Returns the folder, and whether it is new.
std::pair<Path, bool> publish(const Staged& staged, const Path& root) {
  const Job& job = staged.job;
  const Path folder = root / name_of(job.product) / (job.name.empty() ? staged.finding.name : job.name);
  const Receipt receipt{job.receipt.source, std::min(job.receipt.profile, staged.finding.most)};
  if (is_installed(folder, receipt)) {
    return {folder, false};
  }
  write_receipt(staged.stage.tree(), receipt);
  staged.stage.publish(folder);
  return {folder, true};
}

} // namespace

Paths install_jobs(const std::vector<Job>& jobs, const Path& root, const Host& host, bool agreed) {
  get_consent(jobs, root, agreed);
  const FileLock lock = lock_installs(root);
  stop_on_signals();
  forget_old_downloads(root / "cache/downloads");

  Paths folders;
  const auto conclude = [&](const Path& folder, bool is_new) {
    say(fmt::format("{} {} in {}", folder.filename().string(),
                    is_new ? "is now installed" : "is already installed", folder.parent_path().string()));
    folders.push_back(folder);
  };
  std::deque<Staged> staged;
  for (const Job& job : jobs) {
    if (is_needed(job, root)) { // another install may have done it while this one waited
      staged.emplace_back(job, root);
    } else {
      conclude(folder_of(job, root), false);
    }
  }
  fetch_into(staged, root);
  for (Staged& one : staged) {
    one.job.complete(one.stage);
    one.finding = check_tree(one.stage.tree(), one.job, host);
  }
  // The downloads go first, or the sync would write them to the disk for nothing.
  for (const Staged& one : staged) {
    for (const Download& download : one.job.downloads) {
      remove_file(download_file(root, download));
    }
  }
  for (const Staged& one : staged) {
    const auto [folder, is_new] = publish(one, root);
    conclude(folder, is_new);
  }
  return folders;
}

} // namespace cudaenv
