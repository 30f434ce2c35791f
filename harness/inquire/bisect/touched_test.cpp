#include "harness/inquire/bisect/touched.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace irfarm::bisect {
namespace {

TEST(Touched, AreTheChangedLinesWithinFunctionsOfThePath) {
  const std::string_view diff = R"(diff --git a.cpp a.cpp
--- a.cpp
+++ a.cpp
@@ -1,9 +1,9 @@
 void Block::split(int first,
                   int last)
 {
-  move(first);
+  for (int at = first; at < last; ++at)
+    move(at);
 }
 void resplit() {
   if (split(1, 2)) {
+    other();
   }
 }
 struct Fold : Pattern {
   bool match() {
-    return false;
   }
 };
)";
  std::string found;
  for (const auto& [function, file, first, last] :
       touchedIn(diff, {"main", "ir::Block<int>::split", "Fold::[virtual]"}))
    found += fmt::format("{} {}:{}-{}\n", function, file, first, last);
  EXPECT_EQ(found, "ir::Block<int>::split a.cpp:4-5\nFold::[virtual] a.cpp:14-14\n");
}

} // namespace

} // namespace irfarm::bisect
