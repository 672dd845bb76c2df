// gvn removes the last load of *limit on the path that has already made it.
// It keeps the other, since *flag may be *limit. Try declaring flag restrict.
int clamp(int value, const int *limit, int *flag) {
  if (value > 100) {
    value = *limit;
    *flag = 1;
  } else if (value < 0) {
    value = -*limit;
  }
  return value + *limit;
}
