;; right
int accumulate(int *restrict total, const int *values, int count) {
  for (int i = 0; i < count; i++) *total += values[i];
  return *total;
}
;; wrong: it returns
int accumulate(int *total, const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  return *total = sum;
}
