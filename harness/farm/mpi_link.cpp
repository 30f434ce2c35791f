#include "harness/farm/mpi_link.h"

#include <algorithm>
#include <array>
#include <mpi.h>
#include <stdexcept>
#include <unistd.h>

namespace irfarm::farm {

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
  int provided = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED)
    throw std::runtime_error(library() + " was built without MPI_THREAD_SERIALIZED");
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
  const auto& [peer, tag, bytes] = transfer.packet;
  transfer.hasFailed =
      MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, static_cast<int>(peer), tag,
                MPI_COMM_WORLD, &transfer.request) != MPI_SUCCESS;
}

bool MpiLink::flush() {
  // To test an unfinished request polls the whole network, so each call tests just one such.
  while (!outgoing.empty() && outgoing.front().isOver())
    outgoing.pop_front();
  if (!outgoing.empty())
    outgoing.splice(outgoing.end(), outgoing, outgoing.begin());
  return outgoing.empty();
}

std::optional<MpiLink::Packet> MpiLink::receive() {
  flush();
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
  // A failed one stays, so that its peer counts as silent and its work goes to others.
  for (auto each = incoming.begin(); each != incoming.end(); ++each)
    if (std::ranges::find(incoming, peerOf(*each), peerOf) == each && each->isOver() &&
        !each->hasFailed) {
      Packet packet = std::move(each->packet);
      incoming.erase(each);
      return packet;
    }
  return std::nullopt;
}

void MpiLink::finalize() { MPI_Finalize(); }

void MpiLink::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  ::_exit(status);
}

} // namespace irfarm::farm
