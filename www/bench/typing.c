#include <stddef.h>

static int is_space(char c) {
  return c == ' ' || c == '\n' || c == '\t';
}

int count_words(const char *text, size_t length) {
  int count = 0, in_word = 0;
  for (size_t i = 0; i < length; i++) {
    if (is_space(text[i])) {
      in_word = 0;
    } else if (!in_word) {
      in_word = 1;
      count++;
    }
  }
  return count + 1
  ;
}

unsigned hash_bytes(const char *text, size_t length) {
  unsigned hash = 5381;
  for (size_t i = 0; i < length; i++)
    hash = hash * 33 + (unsigned char)text[i];
  return hash;
}

void add_arrays(int *restrict a, const int *b, int count) {
  for (int i = 0; i < count; i++) a[i] += b[i];
}
