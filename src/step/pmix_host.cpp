#include "step/pmix_host.h"

#include "os/error.h"

#if __has_include(<pmix_server.h>)

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <pmix_server.h>
#include <unistd.h>

#include <cstdlib>
#include <list>
#include <numeric>

#include "supervisor/step_folder.h"

namespace gpuq::step {
namespace {

template <typename Function>
Function* pmix_symbol(const char* name) {
  static void* const library = dlopen("libpmix.so.2", RTLD_NOW | RTLD_GLOBAL);  // Its plug-ins need it.
  if (library == nullptr) fail("libpmix.so.2 cannot be loaded; install it (Debian's libpmix2)");
  void* const address = dlsym(library, name);
  if (address == nullptr) fail("libpmix.so.2 lacks {}; install a newer one", name);
  return reinterpret_cast<Function*>(address);
}

void check_pmix(pmix_status_t status, const char* function) {
  if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
    fail("{} failed with PMIx status {}", function, status);
}

#define GPUQ_PMIX(function, ...) \
  check_pmix(pmix_symbol<decltype(function)>(#function)(__VA_ARGS__), #function)

// A list of keys and values. The library's own helpers for these differ from release to release.
class PmixFacts {
 public:
  void add(const char* key, std::uint32_t number) { slot(key, PMIX_UINT32).uint32 = number; }
  void add(const char* key, std::uint16_t number) { slot(key, PMIX_UINT16).uint16 = number; }
  void add_rank(const char* key, pmix_rank_t rank) { slot(key, PMIX_PROC_RANK).rank = rank; }
  void add(const char* key, std::string text) {
    slot(key, PMIX_STRING).string = texts_.emplace_back(std::move(text)).data();
  }
  // The other list must outlive this one.
  void add(const char* key, PmixFacts& nested) {
    slot(key, PMIX_DATA_ARRAY).darray = &arrays_.emplace_back(PMIX_INFO, nested.size(), nested.data());
  }

  pmix_info_t* data() { return facts_.data(); }
  std::size_t size() const { return facts_.size(); }

 private:
  decltype(pmix_value_t::data)& slot(std::string_view key, pmix_data_type_t type) {
    auto& fact = facts_.emplace_back();
    key.copy(fact.key, PMIX_MAX_KEYLEN);
    fact.value.type = type;
    return fact.value.data;
  }

  std::vector<pmix_info_t> facts_;
  std::list<std::string> texts_;
  std::list<pmix_data_array_t> arrays_;
};

// From the library's thread to ours, through a pipe.
struct PmixNews {
  enum class Kind { Joined, Finished, Aborted };
  Kind kind;
  int rank;
  int code;
};

pmix_status_t post_news(PmixNews::Kind kind, const pmix_proc_t* process, void* pipe, int code = 0) {
  const PmixNews news{kind, static_cast<int>(process->rank), code};
  const bool sent = write(static_cast<os::Pipe*>(pipe)->write.get(), &news, sizeof news) > 0;
  return sent ? PMIX_OPERATION_SUCCEEDED : PMIX_ERROR;
}

// As long as the library's threads.
os::Pipe& lasting_pipe() {
  static auto pipe = os::make_pipe();
  return pipe;
}

pmix_server_module_t pmix_callbacks() {
  using enum PmixNews::Kind;
  pmix_server_module_t callbacks{};
  callbacks.client_connected = [](const pmix_proc_t* process, void* pipe, auto...) {
    return post_news(Joined, process, pipe);
  };
  callbacks.client_finalized = [](const pmix_proc_t* process, void* pipe, auto...) {
    return post_news(Finished, process, pipe);
  };
  callbacks.abort = [](const pmix_proc_t* process, void* pipe, int code, auto...) {
    return post_news(Aborted, process, pipe, code);
  };
  // With one node, what its ranks brought to a fence is all that there is to share.
  callbacks.fence_nb = [](const pmix_proc_t*, std::size_t, const pmix_info_t*, std::size_t, char* data,
                          std::size_t size, pmix_modex_cbfunc_t done, void* context) {
    done(PMIX_SUCCESS, data, size, context, nullptr, nullptr);
    return PMIX_SUCCESS;
  };
  return callbacks;
}

// The library is never finalized: that can hang after a rank was killed, and this process is about to end.
class LibraryHost : public PmixHost {
 public:
  LibraryHost(int ranks, MpiProgress& progress) : progress_(progress) {
    fcntl(news_.read.get(), F_SETFL, O_NONBLOCK);
    // The stores in shared memory work only if the ranks' libpmix is the same release as this one.
    setenv("PMIX_MCA_gds", "hash", 0);
    static auto callbacks = pmix_callbacks();
    PmixFacts settings;
    settings.add(PMIX_SERVER_TMPDIR, folder_.part("server"));
    settings.add(PMIX_SYSTEM_TMPDIR, folder_.part("server"));
    settings.add(PMIX_HOSTNAME, os::host_name());
    GPUQ_PMIX(PMIx_server_init, &callbacks, settings.data(), settings.size());
    register_ranks(ranks);
  }

  os::Environment variables_for(int rank) override {
    const auto process = process_of(rank);
    GPUQ_PMIX(PMIx_server_register_client, &process, geteuid(), getegid(), &news_, nullptr, nullptr);
    char** assignments = nullptr;
    GPUQ_PMIX(PMIx_server_setup_fork, &process, &assignments);
    const auto memory = folder_.part("memory");
    os::Environment variables{{"OMPI_MCA_btl_vader_backing_directory", memory},  // Open MPI 4
                              {"OMPI_MCA_btl_sm_backing_directory", memory}};    // Open MPI 5
    for (char** entry = assignments; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
      std::free(*entry);
    }
    std::free(static_cast<void*>(assignments));
    return variables;
  }

  void watch(os::Poller& poller) override {
    poller.on_readable(news_.read.get(), [this] { catch_up(); });
  }

  void catch_up() override {
    for (PmixNews news{}; read(news_.read.get(), &news, sizeof news) > 0;) {
      if (news.kind == PmixNews::Kind::Joined) {
        progress_.joined.insert(news.rank);
        progress_.finished.erase(news.rank);  // A task may be a script that runs several programs.
      } else if (news.kind == PmixNews::Kind::Finished) {
        progress_.finished.insert(news.rank);
      } else if (!progress_.abort) {
        progress_.abort = {news.rank, news.code};
      }
    }
  }

 private:
  pmix_proc_t process_of(pmix_rank_t rank) const {
    pmix_proc_t process{.nspace = {}, .rank = rank};
    Path(folder_.path()).filename().native().copy(process.nspace, PMIX_MAX_NSLEN);
    return process;
  }

  void register_ranks(int ranks) {
    std::vector<std::uint32_t> all(ranks);
    std::iota(all.begin(), all.end(), 0);
    const auto peers = fmt::to_string(fmt::join(all, ","));
    const auto everyone = process_of(PMIX_RANK_WILDCARD);

    PmixFacts job;
    for (const char* key :
         {PMIX_UNIV_SIZE, PMIX_JOB_SIZE, PMIX_APP_SIZE, PMIX_LOCAL_SIZE, PMIX_NODE_SIZE, PMIX_MAX_PROCS})
      job.add(key, static_cast<std::uint32_t>(ranks));
    job.add(PMIX_JOBID, everyone.nspace);
    job.add(PMIX_NODE_MAP, os::host_name());
    job.add(PMIX_PROC_MAP, peers);
    job.add(PMIX_LOCAL_PEERS, peers);
    job.add_rank(PMIX_LOCALLDR, 0);
    job.add(PMIX_TMPDIR, folder_.part("session"));
    job.add(PMIX_NSDIR, folder_.part("session/ranks"));
    std::list<PmixFacts> of_ranks;
    for (const auto rank : all) {
      auto& facts = of_ranks.emplace_back();
      facts.add_rank(PMIX_RANK, rank);
      facts.add_rank(PMIX_GLOBAL_RANK, rank);
      facts.add_rank(PMIX_APP_RANK, rank);
      facts.add(PMIX_APPNUM, std::uint32_t{0});
      facts.add(PMIX_NODEID, std::uint32_t{0});
      facts.add(PMIX_LOCAL_RANK, static_cast<std::uint16_t>(rank));
      facts.add(PMIX_NODE_RANK, static_cast<std::uint16_t>(rank));
      facts.add(PMIX_HOSTNAME, os::host_name());
      job.add(PMIX_PROC_DATA, facts);
    }
    GPUQ_PMIX(PMIx_server_register_nspace, everyone.nspace, ranks, job.data(), job.size(), nullptr, nullptr);
  }

  MpiProgress& progress_;
  StepFolder folder_;
  os::Pipe& news_ = lasting_pipe();
};

}  // namespace

std::unique_ptr<PmixHost> start_pmix_host(int ranks, MpiProgress& progress) {
  return std::make_unique<LibraryHost>(ranks, progress);
}

}  // namespace gpuq::step

#else

std::unique_ptr<gpuq::step::PmixHost> gpuq::step::start_pmix_host(int /*ranks*/, MpiProgress& /*progress*/) {
  fail("this gpuq was built without PMIx; install its headers (Debian's libpmix-dev) and build gpuq again");
}

#endif
