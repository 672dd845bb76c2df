// Loops that LLVM rotates, unswitches, unrolls, deletes and replaces by calls.

struct point { int x; long y; };
int observe(int);

static int square(int x) { return x * x; }
static __attribute__((noinline)) long get_y(const struct point *p) { return p->y + observe(1); }

int three_in_a_row(int *a, int *b, int *c, int n) {
  for (int i = 0; i < n; i++) a[i] = square(i);
  for (int i = 0; i < n; i++) b[i] = square(i);
  for (int i = 0; i < n; i++) c[i] = square(i);
  return n;
}

int unrolled(const int *v) {
  int sum = 0;
  for (int i = 0; i < 4; i++) sum += v[i];
  return sum;
}

long nested(long *m, int rows, int columns, int scale, struct point *p) {
  long sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum += m[i * columns + j] * (scale + 3);
  return sum + get_y(p);
}

int hoisted(int *restrict total, const int *restrict v, int n, int k) {
  int i = 0;
  do *total += v[i] + k * k; while (++i < n);
  do v += observe(k / 3) & 1; while (*v != k * 5);
  return *v;
}

void unswitched(char *p, int n, int flag) {
  for (int i = 0; i < n; i++) {
    if (flag) break;
    p[i] = 0;
  }
  for (int i = 0; i < n; i++) {}
  while (observe(n))
    switch (observe(0)) {
    case 1: return;
    case 2: n++; break;
    case 7: return;
    }
}
