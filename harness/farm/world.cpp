#include "harness/farm/world.h"

#include "harness/support/error.h"
#include "harness/support/files.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <list>
#include <mpi.h>
#include <thread>

namespace irfarm::farm {
namespace {

constexpr int tag = 0;
constexpr int incompleteStatus = 3;

struct Transfer {
  std::uint32_t peer;
  std::string bytes;
  MPI_Request request = MPI_REQUEST_NULL;

  bool isDone() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
};

} // namespace

struct World::Transfers {
  std::list<Transfer> outgoing;
  std::list<Transfer> incoming;

  void retireSent() {
    outgoing.remove_if([](Transfer& each) { return each.isDone(); });
  }
};

bool World::isLaunched() {
  return std::getenv("OMPI_COMM_WORLD_SIZE") || std::getenv("PMIX_RANK") || std::getenv("PMI_RANK");
}

std::string World::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

std::optional<std::string> World::mpirun() {
  for (const char* name : {IRFARM_MPIEXEC, "mpirun"})
    if (const auto program = findProgram(name))
      return *program;
  return std::nullopt;
}

World::World() {
  if (!isLaunched()) {
    const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
    if (tasks && std::string_view(tasks) != "1")
      throw InputError("srun started several tasks without MPI, and each would repeat the whole "
                       "run; add --mpi=pmix");
    return;
  }
  int provided = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  ownRank = rank;
  ranks = size;
  transfers = std::make_unique<Transfers>();
}

World::~World() {
  if (!transfers)
    return;
  if (abandoned) {
    std::fflush(nullptr);
    MPI_Abort(MPI_COMM_WORLD, incompleteStatus);
  }
  for (transfers->retireSent(); !transfers->outgoing.empty(); transfers->retireSent())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  MPI_Finalize();
}

void World::send(std::uint32_t to, std::string bytes) {
  Transfer& transfer = transfers->outgoing.emplace_back(Transfer{to, std::move(bytes)});
  MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE,
            static_cast<int>(to), tag, MPI_COMM_WORLD, &transfer.request);
}

std::optional<World::Letter> World::poll() {
  if (!transfers)
    return std::nullopt;
  transfers->retireSent();
  std::list<Transfer>& incoming = transfers->incoming;
  // A probe that finds nothing makes progress, which the next may see.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &message, &status);
    if (!found) {
      ++misses;
      continue;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer = incoming.emplace_back(
        Transfer{static_cast<std::uint32_t>(status.MPI_SOURCE), std::string(size, '\0')});
    MPI_Imrecv(transfer.bytes.data(), size, MPI_BYTE, &message, &transfer.request);
  }
  // Each rank's letters stay in order, and a slow one holds up no other rank's.
  for (auto each = incoming.begin(); each != incoming.end(); ++each)
    if (std::ranges::find(incoming, each->peer, &Transfer::peer) == each && each->isDone()) {
      Letter letter{each->peer, std::move(each->bytes)};
      incoming.erase(each);
      return letter;
    }
  return std::nullopt;
}

std::chrono::microseconds Backoff::next() {
  const auto pause = std::clamp(waited / 10, std::chrono::microseconds(100), longest);
  waited += pause;
  return pause;
}

} // namespace irfarm::farm
