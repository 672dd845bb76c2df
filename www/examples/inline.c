// After the step inline, indvars computes the loop's result without the loop.
// Switch inline off in its options to see what the others can do alone.
static unsigned add(unsigned a, unsigned b);
static unsigned triple(unsigned x);

unsigned sum_of_triples(unsigned count) {
  unsigned total = 0;
  for (unsigned i = 0; i < count; i++)
    total = add(total, triple(i));
  return total;
}

static unsigned add(unsigned a, unsigned b) { return a + b; }
static unsigned triple(unsigned x) { return add(x, add(x, x)); }
