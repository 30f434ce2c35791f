#pragma once

// Seccomp filters that a subject's process puts on itself before it starts. Its descendants inherit
// them. Both functions make system calls alone, and stop set-user-ID programs from gaining rights.

#include <span>

namespace irfarm::launcher {

enum class Effect { Open, OpenWithStruct, Execute, MakeFolder, Change, Make, Lock, Probe, Connect };

/// A system call that names a file, or a socket's peer. Arguments are counted from 0, and -1 stands
/// for none.
struct FileCall {
  int number;
  Effect effect;
  int descriptor; ///< The folder that a relative path starts from, or without a path, the file.
  int path;
};

/// A call that names two files has two rows.
std::span<const FileCall> fileCalls();

/// Makes each of `fileCalls` wait until a FileWatch has seen it. Returns the descriptor for that,
/// or -1 where the kernel is older than 5.7 or forbids it.
int reportFileCalls();

/// Valgrind before 3.20 gives up on DWARF 5 as Clang writes it, and has no option to leave debug
/// information unread. This fails the one read with which it inspects each file that gets mapped,
/// and it then runs that code without names, which counting instructions does not need.
void hideDebugInfoFromValgrind();

} // namespace irfarm::launcher
