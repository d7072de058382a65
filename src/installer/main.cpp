// cudaenv-install ORDER [FILE...]: gets toolkits and cuDNNs into the root's folders. It talks to the user on
// stderr, and answers cudaenv with JSON on stdout. It is a program of its own because its libraries are slow
// to load.

#include "catalog/toolkits.hpp"
#include "installer/conda.hpp"
#include "installer/cudnn_package.hpp"
#include "installer/http.hpp"
#include "installer/nvidia.hpp"
#include "installer/plan/names.hpp"
#include "installer/runfile.hpp"
#include "installer/stop.hpp"
#include "registry/store.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

#include <csignal>

namespace cudaenv {
namespace {

Job file_job(const InstallOrder& order, const Host& host) {
  for (const Path& file : order.files) {
    const std::string head = read_head(file, 4 * k_kib);
    if (looks_like_runfile(head) && order.files.size() == 1) {
      return runfile_job(file, host);
    }
    if (head.starts_with("#!")) {
      throw looks_like_runfile(head)
          ? Error{fmt::format("{} is a runfile, and cannot be installed with other files", file.string()),
                  Hint{"install it by itself"}, ErrorKind::usage}
          : Error{fmt::format("{} is a script, but not the runfile of a CUDA toolkit", file.string()),
                  Hint{"cudaenv runs no other script, and never installs a driver"}};
    }
  }
  return cudnn_files_job(order.files, order.present_cuda);
}

void warn_if_unrunnable(const Job& job, const Version& cuda, const InstallOrder& order) {
  Driver driver{.version = order.driver};
  for (const Version& capability : order.capabilities) {
    driver.gpus.push_back({.capability = capability});
  }
  if (job.product == Product::cudnn) {
    if (drops_a_gpu(job.version, cuda, order.capabilities)) {
      warn(fmt::format("cuDNN {} has dropped this GPU, and will not run on it", job.version.text()));
    }
  } else if (const std::string status = run_status(cuda, driver);
             !status.starts_with("runs") && status != "unknown") {
    warn(fmt::format("CUDA {} can build here, but not run ({}); 'cudaenv match' names one that can",
                     cuda.text(), status));
  }
}

template <typename Source>
std::vector<Job> jobs_from(Source source, const InstallOrder& order) {
  std::vector<Job> jobs;
  Version cuda = order.present_cuda;
  if (order.cuda) {
    jobs.push_back(source.toolkit_job(*order.cuda, order.profile));
    cuda = jobs.back().version;
  }
  if (order.cudnn) {
    jobs.push_back(source.cudnn_job(*order.cudnn, cuda, order.capabilities));
  }
  for (const Job& job : jobs) {
    warn_if_unrunnable(job, cuda, order);
  }
  return jobs;
}

Json list(const InstallOrder& order, const Host& host) {
  const NvidiaSource source{host};
  const Releases toolkits = source.toolkits(order.cuda.value_or(Version{}));
  const Version cuda = order.cuda && !toolkits.empty() ? toolkits.front().version : order.present_cuda;
  const Releases cudnns = cuda.empty() ? Releases{} : source.cudnns(order.cudnn.value_or(Version{}), cuda);
  Json::Array cudnn_list;
  for (const Release& release : cudnns) {
    cudnn_list.emplace_back(
        Json::Object{{"version", release.version.text()},
                     {"source", release.url.empty() ? "redist" : "archive"},
                     {"drops_gpu", drops_a_gpu(release.version, cuda, order.capabilities)}});
  }
  Json::Array toolkit_list;
  for (const Release& release : toolkits) {
    toolkit_list.emplace_back(Json::Object{{"version", release.version.text()},
                                           {"source", release.url.empty() ? "redist" : "runfile"}});
  }
  return Json::Object{{"toolkits", toolkit_list}, {"cudnn", cudnn_list}, {"cudnn_for", cuda.text()}};
}

Json install(const InstallOrder& order, const Host& host) {
  const Path root = Store::of(host).writable_root();
  const std::vector<Job> jobs = !order.files.empty() ? std::vector{file_job(order, host)}
                                : order.from_conda   ? jobs_from(CondaSource{host}, order)
                                                     : jobs_from(NvidiaSource{host}, order);
  Json::Array folders;
  for (const Path& folder : install_jobs(jobs, root, host, order.agreed)) {
    folders.emplace_back(folder.lexically_relative(root));
  }
  return folders;
}

Exit serve(const Strings& arguments) {
  const auto json = arguments.empty() ? std::nullopt : Json::parse(arguments.front());
  if (!json || json->members().empty()) {
    throw Error{"this program is a part of cudaenv", Hint{"run 'cudaenv install'"}, ErrorKind::usage};
  }
  InstallOrder order = InstallOrder::from_json(*json);
  order.files.assign(arguments.begin() + 1, arguments.end());
  Host host = Host::current();
  host.environment.set("LD_LIBRARY_PATH", order.library_path);
  std::signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
  start_transfers();
  try {
    print_line((order.list ? list(order, host) : install(order, host)).dump());
  } catch (const Stopped&) {
    return Exit::error;
  }
  return Exit::done;
}

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
  return cudaenv::run_main([&] { return cudaenv::serve({argv + 1, argv + argc}); });
}
