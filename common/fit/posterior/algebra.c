#include "common/fit/posterior/algebra.h"

#include <math.h>

double algebra_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void algebra_add_scaled(double *to, double scale, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

Vector vector_minus(const Vector *a, const Vector *b, size_t n)
{
    Vector difference = *a;
    algebra_add_scaled(difference.at, -1, b->at, n);
    return difference;
}

Vector matrix_times(const Matrix *matrix, const Vector *vector, size_t n)
{
    Vector product = {{0}};
    for (size_t i = 0; i < n; i++)
        product.at[i] = algebra_dot(matrix->at[i], vector->at, n);
    return product;
}

void matrix_add_outer(Matrix *matrix, double scale, const Vector *vector, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            matrix->at[i][k] += scale * (vector->at[i] * vector->at[k]);
}

Matrix cholesky(const Matrix *matrix, size_t n)
{
    Matrix factor = {{{0}}};
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k <= i; k++) {
            const double rest = matrix->at[i][k] - algebra_dot(factor.at[i], factor.at[k], k);
            factor.at[i][k] = k < i ? rest / factor.at[k][k] : sqrt(fmax(rest, 1e-14 * matrix->at[i][i] + 1e-200));
        }
    return factor;
}

Vector cholesky_whiten(const Matrix *factor, const Vector *vector, size_t n)
{
    Vector result = {{0}};
    for (size_t i = 0; i < n; i++)
        result.at[i] = (vector->at[i] - algebra_dot(factor->at[i], result.at, i)) / factor->at[i][i];
    return result;
}

Vector cholesky_unwhiten(const Matrix *factor, const Vector *vector, size_t n)
{
    Vector result = *vector;
    for (size_t i = n; i-- > 0;) {
        result.at[i] /= factor->at[i][i];
        algebra_add_scaled(result.at, -result.at[i], factor->at[i], i);
    }
    return result;
}

Vector cholesky_solve(const Matrix *factor, const Vector *vector, size_t n)
{
    const Vector white = cholesky_whiten(factor, vector, n);
    return cholesky_unwhiten(factor, &white, n);
}

Cloud cloud_of(const double *points, size_t count, size_t n)
{
    Cloud cloud = {0};
    for (size_t i = 0; i < count; i++)
        algebra_add_scaled(cloud.mean.at, 1 / (double)count, points + i * n, n);
    for (size_t i = 0; i < count; i++) {
        Vector offset = cloud.mean;
        algebra_add_scaled(offset.at, -1, points + i * n, n);
        matrix_add_outer(&cloud.covariance, 1 / (double)(count - 1), &offset, n);
    }
    return cloud;
}

double squared_distance(const Matrix *factor, const Vector *a, const Vector *b, size_t n)
{
    const Vector offset = vector_minus(a, b, n), white = cholesky_whiten(factor, &offset, n);
    return algebra_dot(white.at, white.at, n);
}
