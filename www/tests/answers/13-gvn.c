;; right
int measure(const int *width, int *restrict count) {
  int left = *width;
  *count = 1;
  return left + *width;
}
;; wrong: store
int measure(const int *width, int *count) { return *width + *width; }
