// A toy compiler for docs/tutorial.md. It numbers the values of an MLIR file, and counts their uses.

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { bucketCount = 1 << 18 };

struct Value {
  struct Value* next;
  long uses;
  char name[];
};

static struct Value* buckets[bucketCount];
static long valueCount;

unsigned hashName(const char* name) {
  unsigned hash = 2166136261U;
  for (size_t at = 0; name[at]; ++at)
    hash = (hash ^ (unsigned char)name[at]) * 16777619U;
  return hash % bucketCount;
}

struct Value* findValue(const char* name) {
  struct Value** link = &buckets[hashName(name)];
  while (*link && strcmp((*link)->name, name) != 0)
    link = &(*link)->next;
  if (!*link) {
    *link = calloc(1, sizeof **link + strlen(name) + 1);
    strcpy((*link)->name, name);
    ++valueCount;
  }
  return *link;
}

void parseLine(char* line) {
  for (char* name = strchr(line, '%'); name; name = strchr(name + 1, '%')) {
    char* end = name + 1;
    while (isalnum((unsigned char)*end))
      ++end;
    const char after = *end;
    *end = '\0';
    ++findValue(name)->uses;
    *end = after;
  }
}

int main(int count, char** arguments) {
  FILE* input = count == 2 ? fopen(arguments[1], "r") : NULL;
  if (!input) {
    fputs("usage: toyc FILE\n", stderr);
    return 2;
  }
  for (char line[4096]; fgets(line, sizeof line, input);)
    parseLine(line);
  printf("%ld values\n", valueCount);
  return 0;
}
