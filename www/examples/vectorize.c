// Choose the step loop-vectorize to see LLVM's reasons.
// Click in a function to follow it through the passes.

// Each element needs the one before it.
void prefix_sums(int *values, int count) {
  for (int i = 1; i < count; i++)
    values[i] += values[i - 1];
}

// The order of integer additions does not matter.
int sum(const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += values[i];
  return total;
}

// That of floating-point additions does. Try the flag -ffast-math.
float sum_floats(const float *values, int count) {
  float total = 0;
  for (int i = 0; i < count; i++)
    total += values[i];
  return total;
}
