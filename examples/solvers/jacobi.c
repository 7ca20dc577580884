/* Jacobi's method for a symmetric matrix, as a program that symcheck can test:
 *
 *     cc -O2 -o jacobi jacobi.c -lm
 *     symcheck solver --command ./jacobi --kind eigh
 *
 * It prints the k largest eigenvalues, so it also serves with --truncated. To test a solver of your own, keep main()
 * and replace eigh(). */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Turns n pairs of numbers, which lie `step` apart, through the angle with cosine c and sine s. */
static void rotate(double *x, double *y, int n, int step, double c, double s) {
    for (int i = 0; i < n * step; i += step) {
        double first = x[i], second = y[i];
        x[i] = c * first - s * second;
        y[i] = s * first + c * second;
    }
}

/* Overwrites the n x n matrix a. Puts the values in w, and their vectors in the rows of v. Returns 0 on failure. */
static int eigh(int n, double *a, double *w, double *v) {
    double largest = 0;
    int exponent;
    for (int i = 0; i < n * n; i++) {
        if (!isfinite(a[i])) return 0;
        largest = fmax(largest, fabs(a[i]));
    }
    frexp(largest, &exponent); /* dividing by this power of two keeps everything in range */
    for (int i = 0; i < n * n; i++) {
        a[i] = ldexp(a[i], -exponent);
        v[i] = i / n == i % n;
    }
    for (int sweep = 0, rotated = 1; rotated; sweep++) {
        if (sweep == 100) return 0;
        rotated = 0;
        for (int p = 0; p < n; p++) {
            for (int q = p + 1; q < n; q++) {
                double off = a[p * n + q], gap = a[q * n + q] - a[p * n + p];
                if (fabs(off) <= DBL_EPSILON / 8) continue;
                double t = 2 * off / (gap + copysign(hypot(gap, 2 * off), gap)), c = 1 / hypot(1, t);
                rotate(a + p * n, a + q * n, n, 1, c, t * c);
                rotate(a + p, a + q, n, n, c, t * c);
                rotate(v + p * n, v + q * n, n, 1, c, t * c);
                a[p * n + q] = a[q * n + p] = 0;
                rotated = 1;
            }
        }
    }
    for (int i = 0; i < n; i++) w[i] = ldexp(a[i * n + i], exponent);
    return 1;
}

int main(void) {
    int n, columns, k, seed;
    while (scanf("%d %d %d %d", &n, &columns, &k, &seed) == 4) {
        double *a = malloc(sizeof(double) * (2 * n * n + n));
        int *order = malloc(sizeof(int) * n);
        if (!a || !order) return 1;
        double *v = a + n * n, *w = v + n * n;
        for (int i = 0; i < n * n; i++) {
            if (scanf("%lf", &a[i]) != 1) return 1;
        }
        if (eigh(n, a, w, v)) {
            for (int i = 0; i < n; i++) { /* an insertion sort, descending */
                int j = i;
                for (; j > 0 && w[order[j - 1]] < w[i]; j--) order[j] = order[j - 1];
                order[j] = i;
            }
            printf("ok");
            for (int j = 0; j < k; j++) printf(" %.17g", w[order[j]]);
            for (int i = 0; i < n; i++) { /* V, row by row, with a vector in each column */
                for (int j = 0; j < k; j++) printf(" %.17g", v[order[j] * n + i]);
            }
            printf("\n");
        } else {
            printf("error an entry is not finite, or the sweeps did not converge\n");
        }
        fflush(stdout); /* symcheck waits for this line before it sends the next problem */
        free(a);
        free(order);
    }
    return 0;
}
