#include "harness/lab/farm/mpi_link.h"

#include <algorithm>
#include <array>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <mpi.h>
#include <stdexcept>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace irfarm::farm {

namespace {

/// The one thread that calls MPI. Before mid-2024, Open MPI gives UCX a worker for a single thread
/// even under MPI_THREAD_SERIALIZED, so taking turns is not enough.
boost::asio::thread_pool& mpiThread() {
  // Never destroyed, since the process may exit while the thread is inside MPI.
  static auto* const pool = new boost::asio::thread_pool(1);
  return *pool;
}

template <class Work>
auto onMpiThread(Work work) {
  return boost::asio::post(mpiThread(), std::packaged_task<decltype(work())()>(std::move(work)))
      .get();
}

/// Over TCP, rank 0 holds a socket for every other rank. Subjects keep the user's own limit, as
/// their launchers have started by now.
void raiseDescriptorLimit() {
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
}

} // namespace

struct MpiLink::Transfer {
  Packet packet;
  MPI_Request request = MPI_REQUEST_NULL;
  bool hasFailed = false;

  bool isOver() {
    int done = 0;
    hasFailed = hasFailed || MPI_Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS;
    return hasFailed || done != 0;
  }
};

std::string MpiLink::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

MpiLink::MpiLink() {
  raiseDescriptorLimit();
  onMpiThread([this] { start(); });
}

void MpiLink::start() {
  int provided = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED)
    throw std::runtime_error(library() + " was built without MPI_THREAD_FUNNELED");
  // A peer's death is no reason for this rank's.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  ownRank = rank;
  ranks = size;
}

MpiLink::~MpiLink() = default;

void MpiLink::send(Packet packet) {
  Transfer& transfer = outgoing.emplace_back(Transfer{std::move(packet)});
  onMpiThread([&transfer] {
    const auto& [peer, tag, bytes] = transfer.packet;
    transfer.hasFailed =
        MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, static_cast<int>(peer),
                  tag, MPI_COMM_WORLD, &transfer.request) != MPI_SUCCESS;
  });
}

bool MpiLink::flush() {
  return onMpiThread([this] { return advance(); });
}

bool MpiLink::advance() {
  // To test an unfinished request polls the whole network, so each call tests just one such.
  while (!outgoing.empty() && outgoing.front().isOver())
    outgoing.pop_front();
  if (!outgoing.empty())
    outgoing.splice(outgoing.end(), outgoing, outgoing.begin());
  return outgoing.empty();
}

std::optional<MpiLink::Packet> MpiLink::receive() {
  return onMpiThread([this] { return takeIn(); });
}

std::optional<MpiLink::Packet> MpiLink::takeIn() {
  advance();
  // A probe that finds nothing makes progress, which the next may see.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
    if (!found) {
      ++misses;
      continue;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer = incoming.emplace_back(Transfer{
        {static_cast<std::uint32_t>(status.MPI_SOURCE), status.MPI_TAG, std::string(size, '\0')}});
    transfer.hasFailed = MPI_Imrecv(transfer.packet.bytes.data(), size, MPI_BYTE, &message,
                                    &transfer.request) != MPI_SUCCESS;
  }
  const auto peerOf = [](const Transfer& each) { return each.packet.peer; };
  // A failed receive stays in the list and blocks its peer, which then counts as silent and loses
  // its work.
  for (auto each = incoming.begin(); each != incoming.end(); ++each)
    if (std::ranges::find(incoming, peerOf(*each), peerOf) == each && each->isOver() &&
        !each->hasFailed) {
      Packet packet = std::move(each->packet);
      incoming.erase(each);
      return packet;
    }
  return std::nullopt;
}

void MpiLink::finalize() { onMpiThread(MPI_Finalize); }

void MpiLink::abort(int status) {
  onMpiThread([status] { MPI_Abort(MPI_COMM_WORLD, status); });
  ::_exit(status);
}

} // namespace irfarm::farm
