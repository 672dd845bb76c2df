;; right
static int twice(int x) { return 2 * x; }
static int (*transform)(int) = twice;
int apply(int x) { return transform(transform(x)); }
;; wrong: it returns
int apply(int x) { return 2 * x; }
