#include "harness/base/support/secrets.h"

#include <gtest/gtest.h>

namespace irfarm::secrets {
namespace {

TEST(Secrets, CredentialsInUrlsAreMasked) {
  EXPECT_EQ(masked("at https://me:p@ss@host/a@b.git"), "at https://***@host/a@b.git");
  EXPECT_EQ(masked("https://ghp_abc@host/x?private_token=abcdef&n=12345"),
            "https://***@host/x?private_token=***&n=12345");
  EXPECT_EQ(masked("ssh://git@host/x"), "ssh://git@host/x");
}

TEST(Secrets, AssignmentsAreMaskedByTheirNames) {
  EXPECT_EQ(masked("env API_TOKEN='abcdef' DB_PASSWORD=hunter2 cc"),
            "env API_TOKEN='***' DB_PASSWORD=*** cc");
  for (const char* plain : {"--sort-key=length", "MONKEY=banana", "TOKEN=$TOKEN", "KEY="})
    EXPECT_EQ(masked(plain), plain);
}

TEST(Secrets, EveryLearnedValueLeavesLogsButOnlySecretOnesLeaveCommands) {
  addVariable("LICENSE_KEY", "k3y-0001\nk3y-0002");
  addVariable("CC", "some-compiler");
  addVariable("LEVEL", "2");
  EXPECT_EQ(maskedLog("some-compiler -O2 k3y-0002"), "*** -O2 ***");
  EXPECT_EQ(masked("some-compiler -O2 k3y-0002"), "some-compiler -O2 ***");
}

TEST(Secrets, EncodedFormsAreMaskedToo) {
  addVariable("API_TOKEN", "s3cr3t/t0ken+x");
  EXPECT_EQ(maskedLog("GET /?t=s3cr3t%2Ft0ken%2Bx"), "GET /?t=***");
  // The token alone, and after "a:" and "bob:".
  EXPECT_EQ(maskedLog("czNjcjN0L3Qwa2VuK3g="), "***g=");
  EXPECT_EQ(maskedLog("Basic YTpzM2NyM3QvdDBrZW4reA=="), "Basic YTp***A==");
  EXPECT_EQ(maskedLog("Basic Ym9iOnMzY3IzdC90MGtlbit4"), "Basic Ym9iOn***");
}

} // namespace
} // namespace irfarm::secrets
