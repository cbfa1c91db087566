/* Small vectors and matrices. LAPACK's sums have no fixed order, and a posterior has the same bits everywhere. */
#ifndef COMMON_FIT_POSTERIOR_ALGEBRA_H
#define COMMON_FIT_POSTERIOR_ALGEBRA_H

#include <stddef.h>

enum { POSTERIOR_MAX_VARIABLES = 23, ALGEBRA_SIZE = POSTERIOR_MAX_VARIABLES + 1 };

typedef struct {
    double at[ALGEBRA_SIZE];
} Vector;

typedef struct {
    double at[ALGEBRA_SIZE][ALGEBRA_SIZE];
} Matrix;

double algebra_dot(const double *a, const double *b, size_t count);
void algebra_add_scaled(double *to, double scale, const double *from, size_t count);
Vector vector_minus(const Vector *a, const Vector *b, size_t n);
Vector matrix_times(const Matrix *matrix, const Vector *vector, size_t n);
void matrix_add_outer(Matrix *matrix, double scale, const Vector *vector, size_t n);

/* The lower factor L of a symmetric matrix L L^T. Where that is singular, a tiny pivot stands in. */
Matrix cholesky(const Matrix *matrix, size_t n);
Vector cholesky_whiten(const Matrix *factor, const Vector *vector, size_t n);   /* L^-1 v */
Vector cholesky_unwhiten(const Matrix *factor, const Vector *vector, size_t n); /* L^-T v */
Vector cholesky_solve(const Matrix *factor, const Vector *vector, size_t n);

typedef struct {
    Vector mean;
    Matrix covariance;
} Cloud;

/* Of `count` points, each of n numbers. */
Cloud cloud_of(const double *points, size_t count, size_t n);

/* The squared distance between two points, in the deviations of a covariance with that factor. */
double squared_distance(const Matrix *factor, const Vector *a, const Vector *b, size_t n);

#endif
